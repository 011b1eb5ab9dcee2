"""Links from one page to another: where they lead, and what becomes of them when a page goes."""

import os
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from linmodlib.course.source.cells import edit_prose, page_prose
from linmodlib.course.source.markdown import Part, Span, find, rewrite
from linmodlib.course.source.project import PAGE_SUFFIXES, folded

_ELSEWHERE = re.compile(r"[a-z][\w+.-]*:|//", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z\d])|\n(?=\|)")


def address_of(target: str) -> str:
    """The file that a link leads to, or "" if it leads to another site or within its page."""
    return "" if _ELSEWHERE.match(target) else re.split(r"[#?]", target)[0]


def located(name: str, folder: Path, root: Path) -> Path:
    """The path of a name in a page in this folder. A name that starts with / is from the root."""
    name = name.strip()
    return Path(os.path.normpath(f"{root if name.startswith('/') else folder}/{name}"))


def label_and_target(role: Part) -> tuple[str, str]:
    """Those of a role, which is written {doc}`label <target>` or {doc}`target`."""
    label, bracket, target = role.text.rpartition("<")
    return (label.strip(), target.removesuffix(">")) if bracket else ("", role.text)


@dataclass(frozen=True)
class Links:
    """The links in the page at `path`. `names` gives the new name of each page that is kept."""

    path: Path
    root: Path
    names: dict[Path, Path]

    def followed(self, page: NotebookNode, plain: bool = False) -> NotebookNode:
        """A copy whose links follow pages to their new names. Links to omitted pages become text.

        With `plain`, a {doc} role becomes a link that needs no Sphinx.
        """
        page = deepcopy(page)
        for cell in page.cells:
            edit_prose(cell, partial(self._rewritten, plain=plain))
        return page

    def sentences_to_omitted(self, page: NotebookNode) -> Iterator[str]:
        for text in page_prose(page):
            for part, _, new in self._to_pages(text):
                if new is None and part.kind != "definition":
                    yield _sentence(text, part)

    def _to_pages(self, text: str) -> Iterator[tuple[Part, str, Path | None]]:
        """Each link to a page, with its address and the page's new name."""
        kept = {folded(path): new for path, new in self.names.items()}
        for part in find(text, "link", "definition", "address", "role"):
            if part.kind in ("role", "address") and part.name not in ("doc", "a"):
                continue
            address = address_of(label_and_target(part)[1] if part.kind == "role" else part.target)
            path = located(address, self.path.parent, self.root)
            has_suffix = path.suffix in PAGE_SUFFIXES
            stem = path.with_suffix("") if has_suffix else path
            meant = [path, *(Path(f"{stem}{suffix}") for suffix in PAGE_SUFFIXES)]
            new = self.names.get(path) or next(
                filter(None, map(kept.get, map(folded, meant))), None
            )
            if address and (new or has_suffix or any(map(os.path.isfile, meant[1:]))):
                yield part, address, new

    def _rewritten(self, text: str, plain: bool) -> str:
        changes: list[tuple[Span, str]] = []
        for part, address, new in self._to_pages(text):
            whole = part.start, part.end
            label = label_and_target(part)[0] if part.kind == "role" else part.text
            label = label or Path(address).stem.replace("_", " ")
            if new is None:
                if part.kind != "definition":
                    changes.append((whole, "#" if part.kind == "address" else label))
                continue
            relative = Path(os.path.relpath(new, self.path.parent)).as_posix()
            _, mark, anchor = part.target.partition("#")
            target = quote(relative) + mark + anchor.replace(" ", "%20")
            if part.kind == "role" and plain:
                changes.append((whole, f"[{label}]({target})"))
            elif part.target_span and relative != address:
                written = text[slice(*part.target_span)]
                bracketed = written.startswith("<")  # the anchor may have brackets of its own
                changes.append((part.target_span, f"<{target}>" if bracketed and mark else target))
        return rewrite(text, changes)


def _sentence(text: str, link: Part) -> str:
    blocks = find(text, "paragraph", "heading", "table", "html")
    block = next((b for b in reversed(blocks) if b.start <= link.start and link.end <= b.end), link)
    before = _SENTENCE_END.split(text[block.start : link.start + 1])[-1][:-1]
    after = _SENTENCE_END.split(text[link.end : block.end])[0]
    return " ".join(f"{before}{text[link.start : link.end]}{after}".split())
