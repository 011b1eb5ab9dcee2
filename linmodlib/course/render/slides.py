"""A reveal.js deck for each chapter that has cells tagged `slide`."""

from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from linmodlib.course import ASSETS
from linmodlib.course.render.citations import with_bibliography
from linmodlib.course.render.deck import deck
from linmodlib.course.render.html import copy_site
from linmodlib.course.render.job import Job
from linmodlib.course.render.staging import run_sphinx, staged_settings
from linmodlib.course.source.escaping import markdown_text
from linmodlib.course.source.markup import page_title
from linmodlib.course.source.project import Course, CourseError
from linmodlib.course.sphinx.theme import STATIC

TAG = "slide"  # pages without it are not in this edition
_ROOT = "all_decks"
_REVEAL = {
    "width": 1280,
    "height": 720,
    "margin": 0.03,
    "center": False,
    "hash": True,
    "slideNumber": "c/t",
    "navigationMode": "linear",
    "transition": "none",
    "scrollActivationWidth": None,  # a phone gets the same slides, which fit.js has fitted
}


def write(job: Job, site: str = "") -> Path:
    """With `site`, the site's address from the decks' folder, each deck links to its chapter."""
    course = job.edition.course
    decks = {path: deck(page, _opening(page, course)) for path, page in job.edition.pages.items()}
    if not decks:
        raise CourseError(
            "No chapter in _toc.yml has slides. Tag a cell `slide` to start a slide, "
            "and `slide-more` to add a cell to it."
        )
    toc = {"root": _ROOT, "entries": [{"file": course.name(path)} for path in decks]}
    pages = {course.root / f"{_ROOT}.md": _list_of_decks(decks, course), **decks}
    pages = with_bibliography(pages, course.root / f"{_ROOT}.md", course, "## References")
    config = staged_settings(
        job.edition,
        ["sphinx_revealjs", "linmodlib.course.render.reveal"],
        revealjs_script_conf=_REVEAL,
        revealjs_static_path=[str(ASSETS / "slides"), str(STATIC)],
        revealjs_css_files=["pygments.css", "slides.css"],
        revealjs_js_files=["fit.js", "book.js"],
        html_copy_source=False,
        html_permalinks=False,
        myst_footnote_transition=False,
        linmodlib_site=site,
        linmodlib_excerpt=True,
    )
    built = run_sphinx(job, "revealjs", pages, config, toc)
    copy_site(job, built, pages, only_if_used=("_images", "_downloads", "_static"))
    return job.output / "index.html"


def _opening(page: NotebookNode, course: Course) -> str:
    title = page_title(page) or markdown_text(course.title)
    return "\n\n".join([f"# {title}", markdown_text(course.title), markdown_text(course.author)])


def _list_of_decks(decks: dict[Path, NotebookNode], course: Course) -> NotebookNode:
    links = [f"- [{page_title(page)}]({quote(course.name(path))})" for path, page in decks.items()]
    text = "\n".join([f"# {markdown_text(course.title)}", "", *links])
    return new_notebook(cells=[new_markdown_cell(text)])
