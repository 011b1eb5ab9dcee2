"""Build a course in one format: course → edition → format → output folder."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from importlib import import_module
from pathlib import Path

from linmodlib.course.edition import make_edition
from linmodlib.course.edition.access import TEACHER, Access, students_access
from linmodlib.course.render import FORMATS
from linmodlib.course.render.job import Job
from linmodlib.course.render.output import Destination, Label
from linmodlib.course.run.cache import fingerprint, workspace
from linmodlib.course.source.pages import course_and_chapter
from linmodlib.course.source.project import Course, CourseError, Progress
from linmodlib.errors import suggestion


def build(
    path: Path,
    format: str = "html",
    *,
    solutions: bool | None = None,
    output: Path | None = None,
    strict: bool = False,
    progress: Progress = lambda message: None,
) -> Path:
    """Build a course, or one of its chapters, and return the file or folder to open.

    `solutions` is False for --no-solutions and True for --with-solutions. With neither, this builds
    the teacher's edition, but never over a students'. With `strict`, any warning is an error.
    """
    if format not in FORMATS:
        raise CourseError(f"There is no format {format!r}. {suggestion(format, FORMATS)}")
    writer = import_module(f"linmodlib.course.render.{format}")
    course, chapter = course_and_chapter(path)
    students = students_access(course, date.today())  # even for the teacher, to find mistakes early
    access = students if solutions is False else TEACHER
    name = f"{chapter.stem}-{format}" if chapter else format
    output = (output or course.root / "_build" / name).resolve()
    built = course.with_only(chapter) if chapter else course
    with building(built, access, format, output, progress, bool(solutions)) as (cache, draft):
        edition = make_edition(
            course, access, cache, progress, getattr(writer, "TAG", None), chapter
        )
        work = cache / f"{format}-{fingerprint(access.teacher, chapter)}"
        job = Job(edition, work, draft, strict, progress)
        job.warn(*edition.warnings)
        entry: Path = writer.write(job)
        linked = (file for needs in edition.needs.values() for file in needs.linked)
        list_files(edition.files if format == "notebooks" else linked, course, progress)
    return output / entry.relative_to(draft)


@contextmanager
def building(
    course: Course, access: Access, format: str, output: Path, say: Progress, insisted: bool = False
) -> Iterator[tuple[Path, Path]]:
    """Give the cache's folder, and a draft that replaces the output if the block ends well."""
    released = [course.name(page) for page in course.pages if access.sees_solutions(page)]
    destination = Destination(
        output, course.root, Label(format, access.teacher, released), insisted
    )
    destination.check()
    say(f"Building {format}: {len(course.pages)} page{'s' * (len(course.pages) > 1)}")
    with (
        _collecting_seldom(),
        destination.warning_of_solutions(),
        workspace(course.root, say) as cache,
        destination.replacing(say) as draft,
    ):
        yield cache, draft
    say(f"Built {access.describe(course)}:")


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Sphinx keeps millions of objects, which Python would search for garbage again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def list_files(files: Iterable[Path], course: Course, progress: Progress) -> None:
    if names := sorted({f"  {course.name(file)}" for file in files}):
        progress("\n".join(["Files that go out with the pages:", *names]))
