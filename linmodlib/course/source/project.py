"""A course folder: its settings, and the pages that `_toc.yml` lists."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from sphinx_external_toc.api import FileItem, GlobItem, SiteMap
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from linmodlib.errors import LinmodError, suggestion

PAGE_SUFFIXES = (".ipynb", ".md", ".rst")
RECORD = ".linmodlib-build.json"  # marks a folder as a build's output
QUESTIONS = "lectures/questions"  # they hold their answers, so no edition has them
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_SECTIONS = ("execute", "html", "latex", "sphinx", "parse", "repository", "launch_buttons")
_OWN_SETTINGS = ("release_solutions", "hand_out", "keep_back")

Progress = Callable[[str], None]  # tells the user of a step or a warning


class CourseError(LinmodError):
    """The course cannot be read, checked or built as it stands."""


@dataclass(frozen=True)
class Course:
    """A course as its two settings files describe it. Paths are absolute; pages are in order."""

    root: Path
    config: dict[str, Any]
    toc: dict[str, Any]
    pages: tuple[Path, ...]

    @property
    def title(self) -> str:
        return str(self.config.get("title") or self.root.name)

    @property
    def author(self) -> str:
        names = self.config.get("author") or ""
        return ", ".join(map(str, names)) if isinstance(names, list) else str(names)

    def name(self, path: Path) -> str:
        """A file's path as `_toc.yml` and our messages write it."""
        return path.relative_to(self.root).as_posix()

    def setting(self, name: str) -> Any:
        """One of the settings under `linmodlib:`, or None."""
        return (self.config.get("linmodlib") or {}).get(name)

    def with_only(self, page: Path) -> "Course":
        return replace(self, toc={"format": "jb-book", "root": self.name(page)}, pages=(page,))


def folded(path: Path) -> str:
    """A name as macOS compares it: without regard to case, or to how an accent is encoded."""
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def root_above(path: Path) -> Path | None:
    """The folder of the course that a file lies in, if any."""
    return next((up for up in path.parents if (up / "_toc.yml").is_file()), None)


def load_course(folder: Path) -> Course:
    """Read the course in a folder, or say what is wrong with it."""
    root = folder.resolve()
    for name in ("_config.yml", "_toc.yml"):
        if not (root / name).is_file():
            above = root_above(root)
            raise CourseError(
                f"{root} is not a course: it has no {name}. Name the course's folder, "
                + (f"{above}." if above else "or start one with `linmodlib init DIR`.")
            )
    config, toc = read_yaml(root / "_config.yml"), read_yaml(root / "_toc.yml")
    _check_settings(config)
    try:
        site_map = parse_toc_data(_drop_empty_parts(toc))
    except (MalformedError, TypeError) as error:
        raise CourseError(
            f"_toc.yml is not a table of contents: {error}. "
            "List each chapter once, on a line such as `- file: lectures/blocks`."
        ) from error
    pages = dict.fromkeys(_pages_from(root, site_map, site_map.root.docname))
    for page in pages:
        refuse_question(page, root)
    respelled = map_pages(toc, lambda entry: find_page(root, entry).relative_to(root).as_posix())
    return Course(root, config, respelled, tuple(pages))


def refuse_question(page: Path, root: Path) -> None:
    if page.is_relative_to(root / QUESTIONS):
        raise CourseError(
            f"{page.name} cannot be a chapter: the files in {QUESTIONS} hold answers and never go "
            "out. Move it to another folder."
        )


def _check_settings(config: dict[str, Any]) -> None:
    for name in (*_SECTIONS, "linmodlib"):
        if not isinstance(config.get(name) or {}, dict):
            raise CourseError(f"_config.yml: `{name}:` takes indented `name: value` lines.")
    for name in config.keys() & _OWN_SETTINGS:
        raise CourseError(f"_config.yml: `{name}:` belongs, indented, under a line `linmodlib:`.")
    for name in (config.get("linmodlib") or {}).keys() - _OWN_SETTINGS:
        raise CourseError(
            f"_config.yml: linmodlib has no setting {name!r}. "
            f"{suggestion(str(name), _OWN_SETTINGS)}"
        )


def read_text(path: Path) -> str:
    """The text of a source file, which Jupyter Book requires to be UTF-8."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


class _Loader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys, so deleting a caption would drop a whole part."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in names[:number]:
                raise CourseError(
                    f"line {key.start_mark.line + 1}: `{key.value}:` comes twice. "
                    "Merge the two, or restore the line above it that was deleted."
                )
        return super().construct_mapping(node, deep)


# Dates stay text: YAML's own reading of 2027-02-30 is an error that names no line.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def read_yaml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        settings = yaml.load(text, _Loader) or {}
    except CourseError as error:
        raise CourseError(f"{path.name}, {error}") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path.name}, line {mark.line + 1}" if mark else path.name
        raise CourseError(
            f"{place}: broken YAML ({getattr(error, 'problem', error)}). Indent with spaces, "
            "and put quotes round any text that has a colon: title: 'Stats: a course'."
        ) from error
    if not isinstance(settings, dict):
        raise CourseError(f"{path.name} must hold lines of the form `name: value`.")
    return settings


def _drop_empty_parts(toc: dict[str, Any]) -> dict[str, Any]:
    """Deleting the last chapter of a part deletes the part, where Jupyter Book would stop."""
    for key in ("parts", "chapters", "sections"):
        if isinstance(toc.get(key), list):
            entries = [_drop_empty_parts(e) if isinstance(e, dict) else e for e in toc[key]]
            if key == "parts" and any("file" in e for e in entries):
                raise MalformedError("a `- file:` in `parts:` must be under a part's `chapters:`")
            toc[key] = [e for e in entries if key != "parts" or "chapters" in e]
        if key in toc and not toc[key]:
            del toc[key]
    return toc


def _pages_from(root: Path, site_map: SiteMap, entry: str) -> Iterator[Path]:
    yield find_page(root, entry)
    for tree in site_map[entry].subtrees:
        for item in tree.items:
            if isinstance(item, FileItem):
                yield from _pages_from(root, site_map, item)
            elif isinstance(item, GlobItem):
                matches = sorted(root.glob(f"{item.rstrip('*')}*"))
                pages = (path for path in matches if path.suffix in PAGE_SUFFIXES)
                yield from (page for page in pages if not page.is_relative_to(root / QUESTIONS))


def map_pages(toc: Any, rename: Callable[[str], str]) -> Any:
    """A table of contents with another name for each page."""
    if isinstance(toc, list):
        return [map_pages(entry, rename) for entry in toc]
    if not isinstance(toc, dict):
        return toc
    return {
        key: rename(value) if key in ("file", "root") else map_pages(value, rename)
        for key, value in toc.items()
    }


def find_page(root: Path, entry: str, listed_by: str = "_toc.yml") -> Path:
    """The file that a line of the settings means, with or without its suffix."""
    path = Path(os.path.normpath(root / entry))
    if root not in path.parents:
        raise CourseError(f"{listed_by} lists {entry!r}, outside the course. Move it into {root}.")
    for suffix in ("", *PAGE_SUFFIXES):
        page = _as_stored(path.with_name(path.name + suffix), root)
        if page.suffix in PAGE_SUFFIXES and page.is_file():
            return page
    known = [
        page.relative_to(root).with_suffix("").as_posix()
        for page in sorted([*root.glob("*"), *root.glob("[!._]*/*")])
        if page.suffix in PAGE_SUFFIXES
    ]
    raise CourseError(
        f"{listed_by} lists {entry!r}, but there is no such notebook or Markdown file. "
        f"{suggestion(entry, known)} Correct that line or delete it."
    )


def _as_stored(path: Path, root: Path) -> Path:
    if path == root:
        return path
    path = _as_stored(path.parent, root) / path.name
    alike = [other for other in sorted(path.parent.glob("*")) if folded(other) == folded(path)]
    return alike[0] if alike and path.name not in (other.name for other in alike) else path
