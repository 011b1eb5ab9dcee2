"""Build all that students get into one folder: the site, and the other formats that it links to.

Every address is relative, and depends only on a chapter's file name, so that the folder can be
served under any path and its links outlast a release of solutions.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from linmodlib.course.build import building, list_files
from linmodlib.course.edition import make_edition
from linmodlib.course.edition.access import students_access
from linmodlib.course.render import html, notebooks, pdf, slides
from linmodlib.course.render.downloads import Downloads
from linmodlib.course.render.job import Job
from linmodlib.course.render.staging import docname
from linmodlib.course.source.markup import has_code
from linmodlib.course.source.project import Progress, load_course

Offers = Iterator[tuple[Path, str, Path]]  # a page, the text of a link on it, and the file

_DECKS, _WHOLE, _CHAPTERS = "slides", "downloads/course", "downloads/chapters"


def publish(
    folder: Path,
    *,
    output: Path | None = None,
    strict: bool = False,
    progress: Progress = lambda message: None,
) -> Path:
    """Publish a course with the solutions released by today, and return its front page."""
    course = load_course(folder)
    access = students_access(course, date.today())
    output = (output or course.root / "_build" / "site").resolve()
    with building(course, access, "site", output, progress) as (cache, draft):
        edition = make_edition(course, access, cache, progress)
        job = Job(edition, cache / "site", draft, strict, progress)
        job.warn(*edition.warnings)
        (draft / _CHAPTERS).mkdir(parents=True)
        downloads: Downloads = {}
        for write in (_notebooks, _decks, _pdfs):
            for page, text, file in write(replace(job, work=job.work / write.__name__)):
                links = downloads.setdefault(docname(course.name(page)), [])
                links.append([text, file.relative_to(draft).as_posix()])
        progress("Making the site")
        html.write(replace(job, work=job.work / "html"), downloads)
        list_files(edition.files, course, progress)
        if not pdf.available():
            progress("XeLaTeX is not installed, so the site has everything but the PDFs.")
    return output / "index.html"


def _notebooks(job: Job) -> Offers:
    edition, course = job.edition, job.edition.course
    job.progress("Packing the notebooks")
    notebooks.check(job)
    for path in notebooks.handed_out(edition):
        if has_code(edition.pages[path]):
            archive = job.output / _CHAPTERS / f"{docname(course.name(path))}.zip"
            notebooks.write_zip(edition.only([path]), archive)
            yield path, "Notebook, with its data (zip)", archive
    whole = job.output / f"{_WHOLE}.zip"
    notebooks.write_zip(edition, whole)
    yield course.pages[0], "All notebooks (zip)", whole


def _decks(job: Job) -> Offers:
    course, paths = job.edition.course, job.edition.tagged(slides.TAG)
    if not paths:
        return
    job.progress("Making the slides")
    folder = job.output / _DECKS
    contents = slides.write(replace(job, edition=job.edition.only(paths), output=folder), site="..")
    for path in paths:
        yield path, "Slides", folder / f"{docname(course.name(path))}.html"
    yield course.pages[0], "All slides", contents


def _pdfs(job: Job) -> Offers:
    if not pdf.available():
        return
    job.progress("Typesetting the PDF")
    whole = job.output / f"{_WHOLE}.pdf"
    pdf.write(replace(job, output=job.output / _CHAPTERS)).rename(whole)
    for path, file in pdf.split(job, whole, job.output / _CHAPTERS).items():
        yield path, "PDF", file
    yield job.edition.course.pages[0], "The whole book (PDF)", whole
