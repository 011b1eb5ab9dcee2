"""Find the files that pages and settings name: data, pictures, included text and styles."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from linmodlib.course.source.cells import code_cells, page_prose, read_notebook
from linmodlib.course.source.code import ANY, file_names
from linmodlib.course.source.links import address_of, label_and_target, located
from linmodlib.course.source.markdown import html_addresses, parse
from linmodlib.course.source.project import PAGE_SUFFIXES, QUESTIONS, RECORD, folded, read_text

_EMBEDDING = ("include", "literalinclude", "download")
_NAMING = ("image", "figure", "bibliography", "video", *_EMBEDDING)
_IN_RST = re.compile(r"(?:::|:file:) +(.+)|:download:`(?:[^`<]*<)?([^`>]+)")
_NOT_FILES = ("exclude_patterns", "title", "author", "description", "copyright", "linmodlib")


def course_files(root: Path) -> list[Path]:
    """Every file in the course but hidden ones, environments and earlier builds."""
    found: list[Path] = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        loops = here.is_symlink() and here.parent.resolve().is_relative_to(here.resolve())
        if loops or {RECORD, "pyvenv.cfg", "conda-meta"} & {*names, *subfolders}:
            subfolders.clear()
            continue
        skipped = ("_build", "__pycache__", "node_modules")
        subfolders[:] = [name for name in subfolders if name[0] != "." and name not in skipped]
        found += [here / name for name in names if name[0] != "." and (here / name).is_file()]
    return sorted(found)


def fits(path: Path, pattern: Path) -> bool:
    """Whether a path fits a pattern in which * stays within one name."""
    same_depth = len(path.parts) == len(pattern.parts)
    return same_depth and fnmatchcase(folded(path), folded(pattern).replace("[", "[[]"))


def read_source(path: Path) -> NotebookNode:
    """A page, or a module, as cells."""
    if path.suffix == ".py":
        return new_notebook(cells=[new_code_cell(path.read_text("utf-8-sig", "replace"))])
    if path.suffix == ".rst":
        return new_notebook(cells=[new_markdown_cell(read_text(path))])
    return read_notebook(path)


class FileFinder:
    """Matches what a page says against the files that the course has.

    A name is returned as the page spells it, and `stored` gives the file: they differ where the
    author's computer ignores case, or encodes accents in its own way.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        questions = (root / QUESTIONS).resolve()
        self.files = {p for p in course_files(root) if not p.resolve().is_relative_to(questions)}
        self._by_name = {folded(path): path for path in sorted(self.files)}
        self._folders = {folded(folder) for path in self.files for folder in path.parents}

    def stored(self, path: Path) -> Path:
        return path if path in self.files else self._by_name[folded(path)]

    def has(self, path: Path) -> bool:
        return folded(path) in self._by_name

    def in_text(self, page: NotebookNode, folder: Path, is_rst: bool = False) -> set[Path]:
        """Files that a page shows or links to. Other pages count only if they are embedded."""
        named = set()
        for name, embedded in _targets(page, is_rst):
            path = located(name, folder, self.root)
            if self.has(path) and (embedded or path.suffix not in PAGE_SUFFIXES):
                named.add(path)
        return named

    def in_code(self, page: NotebookNode, folder: Path) -> set[Path]:
        """Files that a page's code names in full, or runs, or imports."""
        found = set(filter(self.has, self._paths(_names(page), page, folder)))
        run = [cell.source for cell in code_cells(page) if "%run" in cell.source]
        return {
            path
            for path in found
            if path.suffix not in PAGE_SUFFIXES or any(path.name in source for source in run)
        }

    def by_pattern(self, page: NotebookNode, folder: Path) -> dict[str, set[Path]]:
        """The files that fit each name that the code puts together, such as f"data/{site}.csv"."""
        found = {}
        for name in _names(page):
            if ANY in name and re.search(r"\.[A-Za-z]\w*$|\w/[^/]*\*$", name):
                patterns = self._paths([name], page, folder)
                fitting = {path for pattern in patterns for path in self.fitting(pattern)}
                found[name] = {path for path in fitting if path.suffix not in PAGE_SUFFIXES}
        return found

    def fitting(self, pattern: Path) -> set[Path]:
        return {path for path in self.files if fits(path, pattern)}

    def inputs(self, page: NotebookNode, folder: Path) -> set[Path]:
        """Every file in the course that running a page may read, through its modules too."""
        found: set[Path] = set()
        readers = [(page, folder)]
        while readers:
            page, start = readers.pop()
            named = self.in_code(page, start).union(*self.by_pattern(page, start).values())
            for path in set(map(self.stored, named)) - found:
                found.add(path)
                if path.suffix in (".py", ".ipynb"):
                    readers += [(read_source(path), base) for base in {folder, path.parent}]
        return found

    def in_settings(self, config: dict[str, object]) -> set[Path]:
        """Files that `_config.yml` names, alone or by their folder, and Sphinx's usual folders."""
        words = [word for word in _values(config) if re.search(r"\w", word)]
        named = {located(word, self.root, self.root) for word in [*words, "_static", "_templates"]}
        named.discard(self.root)
        inside = {path for path in self.files if named.intersection(path.parents)}
        found = inside | set(filter(self.has, named))
        return {path for path in found if path.suffix not in (".ipynb", ".md")}

    def _paths(self, names: Iterable[str], page: NotebookNode, folder: Path) -> set[Path]:
        """A name may start from any folder that the code names: `DATA / "trial.csv"`."""
        bases = {located(name, folder, self.root) for name in _names(page)}
        bases = {folder, *(base for base in bases if folded(base) in self._folders)}
        return {located(name, base, self.root) for base in bases for name in names}


def outside_files(page: NotebookNode, folder: Path, root: Path) -> set[Path]:
    """Files that a page's code names but that lie outside the course."""
    paths = (os.path.join(folder, os.path.expanduser(text)) for text in _names(page))
    found = {Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)}
    return {path for path in found if root not in path.parents}


def addresses_in_outputs(page: NotebookNode) -> Iterator[str]:
    """The files that a page's outputs ask the browser for, as an `IFrame` does."""
    for cell in page.cells:
        for output in cell.get("outputs", []):
            html = output.get("data", {}).get("text/html", "")
            yield from filter(None, (address_of(part.target) for part in html_addresses(html)))


def _names(page: NotebookNode) -> set[str]:
    names = file_names(*(cell.source for cell in code_cells(page)))
    return {name for name in names if re.search(r"\w", name) and "\n" not in name}


def _targets(page: NotebookNode, is_rst: bool) -> Iterator[tuple[str, bool]]:
    """Each path in a page's text, and whether the file is embedded in the page."""
    yield from ((name, False) for name in addresses_in_outputs(page))
    for text in page_prose(page):
        rst = [text] if is_rst else []
        for part in parse(text):
            if part.kind in ("link", "image", "definition", "address"):
                yield address_of(part.target), False
            elif part.kind == "role" and part.name == "download":
                yield label_and_target(part)[1], True
            elif part.kind == "directive":
                names = part.target.split() if part.name == "bibliography" else [part.target]
                yield from (
                    (name, part.name in _EMBEDDING) for name in names if part.name in _NAMING
                )
                for option in ("file", "img-top", "img-bottom", "img-background"):
                    yield part.options.get(option, ""), False
                rst += [part.text] if part.name == "eval-rst" else []
                raw = html_addresses(part.text if part.name == "raw" else "")
                yield from ((address_of(address.target), False) for address in raw)
        yield from (("".join(found), True) for found in _IN_RST.findall("\n".join(rst)))


def _values(setting: object) -> Iterator[str]:
    if isinstance(setting, dict):
        for key, value in setting.items():
            if key not in _NOT_FILES:
                yield from _values(value)
    elif isinstance(setting, list):
        for value in setting:
            yield from _values(value)
    elif isinstance(setting, str):
        yield setting
