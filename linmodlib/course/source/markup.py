"""Small changes to a page's Markdown that several formats need."""

from copy import deepcopy
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from linmodlib.course.source.cells import page_parts, plain, tags
from linmodlib.course.source.escaping import fenced, markdown_text
from linmodlib.course.source.markdown import Part, find


def page_title(page: NotebookNode) -> str:
    """The page's first top-level heading, in Markdown, or "" if it has none."""
    titles = (part.text for part in _blocks(page, "heading") if part.level == 1)
    return " ".join(next(titles, "").split())


def titled(page: NotebookNode, path: Path) -> NotebookNode:
    """Head a page that has no heading with its file's name, or no contents would list it."""
    includes = any(part.name == "include" for part in _blocks(page, "directive"))
    if path.suffix != ".rst" and not includes and not _blocks(page, "heading"):
        title = str(page.metadata.get("title") or path.stem.replace("_", " "))
        page.cells.insert(0, new_markdown_cell(f"# {markdown_text(title)}"))
    return page


def _blocks(page: NotebookNode, kind: str) -> list[Part]:
    sources = (cell.source for cell in page.cells if cell.cell_type == "markdown")
    return [part for source in sources for part in find(source, kind) if part.depth == 0]


def directive_names(page: NotebookNode) -> set[str]:
    return {part.name for part in page_parts(page, "directive")}


def has_code(page: NotebookNode) -> bool:
    return any(cell.cell_type == "code" for cell in page.cells)


def needs_cells(page: NotebookNode) -> bool:
    """Whether a page would lose outputs or tags, were it written as plain Markdown."""
    return any(cell.cell_type != "markdown" or tags(cell) for cell in page.cells)


def page_bytes(page: NotebookNode, suffix: str) -> bytes:
    """A page as the contents of a notebook file or a text file."""
    if suffix == ".ipynb":
        page = deepcopy(page)
        page.nbformat_minor = max(page.nbformat_minor, 5)
        for number, cell in enumerate(page.cells):
            cell.id = f"cell-{number}"  # new cells get random ids, which would look like edits
        return str(nbformat.v4.writes(page)).encode() + b"\n"
    header = [_front_matter(page)] if page.metadata else []
    return "\n\n".join([*header, *map(_as_markdown, page.cells)]).encode() + b"\n"


def _as_markdown(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        return str(cell.source)
    options = [_front_matter(cell)] if cell.metadata else []
    return fenced("\n".join([*options, cell.source]), f"{{{cell.cell_type}-cell}}")


def _front_matter(owner: NotebookNode) -> str:
    return f"---\n{yaml.safe_dump(plain(owner.metadata))}---"
