"""The course as a static site. This module is also the Sphinx extension for that build."""

import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sphinx.application import Sphinx

from linmodlib.course.edition import Edition, Pages
from linmodlib.course.render.downloads import Downloads
from linmodlib.course.render.job import Job
from linmodlib.course.render.staging import docname, run_sphinx, staged_settings
from linmodlib.course.source.cells import page_parts
from linmodlib.course.source.files import addresses_in_outputs
from linmodlib.course.source.links import address_of, located
from linmodlib.course.source.markup import needs_cells
from linmodlib.course.source.project import CourseError


def write(job: Job, downloads: Downloads | None = None) -> Path:
    edition, course = job.edition, job.edition.course
    converted = [p for p, page in edition.pages.items() if p.suffix == ".md" and needs_cells(page)]
    config = staged_settings(
        edition,
        [__name__, "linmodlib.course.render.downloads"],
        linmodlib_buttons=edition.access.teacher or edition.access.open_course,
        linmodlib_converted=[docname(course.name(path)) for path in converted],
        linmodlib_downloads=downloads or {},
    )
    built = run_sphinx(job, "html", edition.pages, config, course.toc)
    copy_site(job, built, edition.pages, only_if_used=("_images", "_downloads"))
    return job.output / "index.html"


def copy_site(job: Job, built: Path, pages: Pages, only_if_used: tuple[str, ...]) -> None:
    """Copy a site, but for unused files in the folders where Sphinx leaves an earlier build's."""
    html = "".join(page.read_text("utf-8", "replace") for page in built.rglob("*.html"))
    addresses = re.findall(rf'(?:{"|".join(only_if_used)})/[^"]*', html)
    links = unquote(" ".join(addresses)).replace("&amp;", "&")
    files = {".nojekyll": b""}  # or GitHub Pages hides folders that start with _
    for path in built.rglob("*"):
        name = path.relative_to(built)
        used = name.parts[0] not in only_if_used or name.as_posix() in links
        needless = path.suffix == ".map" or path.name == ".buildinfo"
        if path.is_file() and not needless and (used or path.name == "LICENSE"):
            files[name.as_posix()] = path.read_bytes()
    files |= _named_in_html(job.edition, pages)
    for address in files:
        if (job.output / address).exists():  # a page may lie in `slides`, but not over a deck
            raise CourseError(f"The site keeps the address {address} for itself. Rename that file.")
    for address, content in files.items():
        (job.output / address).parent.mkdir(parents=True, exist_ok=True)
        (job.output / address).write_bytes(content)


def _named_in_html(edition: Edition, pages: Pages) -> dict[str, bytes]:
    """Sphinx does not look inside HTML, so these files go where its addresses already lead."""
    course, named = edition.course, set[Path]()
    for path, page in pages.items():
        parts = (part for part in page_parts(page, "address") if part.name != "img")
        names = [*(address_of(part.target) for part in parts), *addresses_in_outputs(page)]
        named.update(located(name, path.parent, course.root) for name in names)
    return {course.name(file): edition.files[file] for file in named & edition.files.keys()}


def _hide_dead_buttons(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """A Markdown chapter is built as a notebook, which the repository does not have."""
    if page in app.config.linmodlib_converted:
        dead = ("launch-buttons", "source-buttons")
        buttons = context.get("header_buttons", [])
        buttons[:] = [button for button in buttons if button.get("label") not in dead]


def _escape_names(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """The theme would read the course's title and author as HTML."""
    context["theme_logo"] = {"text": escape(app.config.html_title), **context.get("theme_logo", {})}
    context["author"] = escape(app.config.author)


def setup(app: Sphinx) -> None:
    app.add_config_value("linmodlib_converted", [], "html")
    app.connect("html-page-context", _hide_dead_buttons, priority=900)
    app.connect("html-page-context", _escape_names, priority=900)
