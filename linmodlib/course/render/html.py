"""The course as a static site. This module is also the Sphinx extension for that build."""

import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx.application import Sphinx

from linmodlib.course.edition import Edition, Pages
from linmodlib.course.render import Job
from linmodlib.course.render.downloads import Downloads
from linmodlib.course.render.staging import docname, run_sphinx, staged_settings
from linmodlib.course.source.cells import prose
from linmodlib.course.source.files import addresses_in_outputs
from linmodlib.course.source.links import address_of, located
from linmodlib.course.source.markdown import find
from linmodlib.course.source.markup import needs_cells
from linmodlib.course.sphinx.exercises import START


def write(job: Job, downloads: Downloads | None = None) -> Path:
    edition, course = job.edition, job.edition.course
    sources_are_open = edition.access.teacher or edition.access.open_course
    config = staged_settings(edition, [__name__], buttons=sources_are_open)
    if downloads:
        config["sphinx"]["extra_extensions"].append("linmodlib.course.render.downloads")
        config["sphinx"]["config"]["linmodlib_downloads"] = downloads
    config["sphinx"]["config"]["linmodlib_converted"] = [
        docname(course.name(path))
        for path, page in edition.pages.items()
        if path.suffix == ".md" and needs_cells(page)
    ]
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
    for address, content in (files | _named_in_html(job.edition, pages)).items():
        (job.output / address).parent.mkdir(parents=True, exist_ok=True)
        (job.output / address).write_bytes(content)


def _named_in_html(edition: Edition, pages: Pages) -> dict[str, bytes]:
    """Sphinx does not look inside HTML, so these files go where its addresses already lead."""
    course, named = edition.course, set[Path]()
    for path, page in pages.items():
        texts = (text for cell in page.cells for text in prose(cell))
        parts = (part for text in texts for part in find(text, "address") if part.name != "img")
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


def _fold_solution_directives(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Like the cells tagged `solution`, these stay shut until a reader asks."""
    for node in list(tree.findall(nodes.Element)):
        if "solution" in node["classes"] and not {"dropdown", "toggle"} & {*node["classes"]}:
            opening = nodes.raw("", "<details><summary>Solution</summary>", format="html")
            folded = nodes.container("", opening, classes=[START])
            node.parent.replace(node, folded)
            folded += [node, nodes.raw("", "</details>", format="html")]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("linmodlib_converted", [], "html")
    app.connect("doctree-resolved", _fold_solution_directives)
    app.connect("html-page-context", _hide_dead_buttons, priority=900)
    app.connect("html-page-context", _escape_names, priority=900)
    return {"parallel_read_safe": True}
