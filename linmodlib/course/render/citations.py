"""Citations in a build that lacks the course's page of references: a deck, or one chapter."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat.v4 import new_markdown_cell
from sphinx.environment import BuildEnvironment
from sphinxcontrib.bibtex.citation_target import parse_citation_targets

from linmodlib.course.edition import Pages
from linmodlib.course.source.project import Course


def with_bibliography(pages: Pages, last: Path, course: Course, heading: str = "") -> Pages:
    """End the page `last` with the works cited, if no page lists them."""
    text = "\n".join(cell.source for page in pages.values() for cell in page.cells)
    if not course.config.get("bibtex_bibfiles") or "{cite" not in text or "{bibliography}" in text:
        return pages
    page = deepcopy(pages[last])
    page.cells.append(new_markdown_cell(f"{heading}\n\n```{{bibliography}}\n```"))
    return {**pages, last: page}


def cited_works(link: nodes.Element, env: BuildEnvironment) -> Iterator[str]:
    """The full reference of each work that a link cites, after its label."""
    if link.get("refdomain") == "cite":
        domain: Any = env.get_domain("cite")
        keys = {target.key for target in parse_citation_targets(link["reftarget"])}
        for work in domain.citations:
            if work.key in keys:
                entry = work.formatted_entry
                yield f"[{entry.label}] {entry.text.render_as('text')}"
