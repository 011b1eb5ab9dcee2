"""An edition: all that a build may show to one kind of reader.

Every format is made from an edition and never from the course folder, so none can leak a solution.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from linmodlib.course.edition.access import Access
from linmodlib.course.edition.files import Needs, Selection
from linmodlib.course.edition.hidden import drop_unused_glue, undefined_names
from linmodlib.course.edition.solutions import as_released, for_students
from linmodlib.course.run.outputs import bring_up_to_date
from linmodlib.course.source.cells import is_python, page_parts, tags
from linmodlib.course.source.files import FileFinder, read_source
from linmodlib.course.source.links import Links, address_of, located
from linmodlib.course.source.markup import has_code, titled
from linmodlib.course.source.project import KERNEL, Course, Progress

Pages = dict[Path, NotebookNode]


@dataclass(frozen=True)
class Edition:
    """Pages in order and the files they need, each under its path in the course."""

    course: Course
    access: Access
    pages: Pages
    needs: dict[Path, Needs]
    files: dict[Path, bytes]
    theme_files: dict[Path, bytes]
    warnings: list[str]

    def only(self, paths: Collection[Path]) -> "Edition":
        """The same with some of its pages, and their files."""
        needs = {path: self.needs[path] for path in paths}
        files = {file: self.files[file] for path in paths for file in needs[path].files}
        pages = {path: self.pages[path] for path in paths}
        return replace(self, pages=pages, needs=needs, files=files)

    def tagged(self, tag: str) -> list[Path]:
        return _tagged(self.pages, tag)


def make_edition(
    course: Course,
    access: Access,
    cache: Path,
    progress: Progress,
    tag: str | None = None,
    chapter: Path | None = None,
) -> Edition:
    """Read every page, or one chapter, or those with this tag on a cell. Run them if need be."""

    def view(page: NotebookNode, path: Path, user: Path) -> NotebookNode:
        if access.teacher:
            return page
        is_chapter = path == user or path in course.pages
        if not is_chapter and access.sees_solutions(user):
            return as_released(page)  # it may be one whole solution, and have no tags
        return for_students(page, course.name(path), is_chapter and access.sees_solutions(path))

    built = course.with_only(chapter) if chapter else course
    finder = FileFinder(course.root)
    whole = {path: titled(read_source(path), path) for path in built.pages}
    # Stripping comes first too, so that a forgotten tag is reported before anything slow.
    shown = {path: view(page, path, path) for path, page in whole.items()}
    wanted = _tagged(shown, tag) if tag else list(shown)
    warnings = []
    for path in wanted:
        page = whole[path]
        warnings += bring_up_to_date(page, path, course, finder, cache / "executed", progress)
        if has_code(page) and is_python(page):
            page.metadata.kernelspec = KERNEL  # the author's own kernel is on no other computer
        shown[path] = view(page, path, path)
        warnings += _missing_pictures(shown[path], path, course, finder)

    if not access.teacher:
        drop_unused_glue(list(shown.values()))
    selection = Selection(course, finder, view)
    for path, page in shown.items():
        selection.add(path, whole[path], page)
        selection.needs[path].undefined = undefined_names(whole[path], page)
    selection.finish()
    theme = finder.in_settings(course.config) - selection.withheld - {*course.pages}
    theme_files = {path: finder.stored(path).read_bytes() for path in theme}
    for path, page in shown.items():
        selection.add_questions(path, page)

    _list_loose_ends({path: shown[path] for path in wanted}, course, progress)
    kept = {path: path for path in built.pages}
    pages = {path: Links(path, course.root, kept).followed(shown[path]) for path in wanted}
    edition = Edition(
        built, access, pages, selection.needs, selection.contents, theme_files, warnings
    )
    return edition.only(wanted)


def _tagged(pages: Pages, tag: str) -> list[Path]:
    return [path for path, page in pages.items() if any(tag in tags(cell) for cell in page.cells)]


def _missing_pictures(
    page: NotebookNode, path: Path, course: Course, finder: FileFinder
) -> Iterator[str]:
    for part in page_parts(page, "image", "address"):
        name = address_of(part.target) if part.kind == "image" or part.name == "img" else ""
        if name and "*" not in name and not finder.has(located(name, path.parent, course.root)):
            yield f"{course.name(path)}: WARNING: the picture {name} is not in the course."


def _list_loose_ends(pages: Pages, course: Course, progress: Progress) -> None:
    kept = {path: path for path in course.pages}
    sentences = dict.fromkeys(
        f"  {course.name(path)}: {sentence}"
        for path, page in pages.items()
        for sentence in Links(path, course.root, kept).sentences_to_omitted(page)
    )
    if sentences:
        progress("\n".join(["These still point to pages that are not in _toc.yml:", *sentences]))
