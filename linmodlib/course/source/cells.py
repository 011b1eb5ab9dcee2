"""Read a page as a notebook, whether it is stored as one or as MyST Markdown."""

import json
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import (
    MystMetadataParsingError,
    read_myst_markdown_notebook,
)
from nbformat import NotebookNode

from linmodlib.course.source.markdown import Part, find
from linmodlib.course.source.project import CourseError, read_text


def read_notebook(path: Path) -> NotebookNode:
    """The cells of an .ipynb or .md page."""
    text = read_text(path)
    try:
        if path.suffix == ".md":
            notebook = read_myst_markdown_notebook(text or "<!-- -->", path=path)
            notebook = nbformat.from_dict(plain(notebook))
        else:
            with warnings.catch_warnings(action="ignore"):  # about cell ids, which nbformat adds
                notebook = nbformat.reads(text, as_version=4)
        for cell in notebook.cells:  # nbformat joins the lines of a source, but not of metadata
            if isinstance(lines := cell.metadata.get("slide_text"), list):
                cell.metadata.slide_text = "\n".join(str(line).rstrip("\n") for line in lines)
        return notebook
    except (
        ValueError,
        AttributeError,
        nbformat.ValidationError,
        MystMetadataParsingError,
    ) as error:
        raise CourseError(
            f"{path} cannot be read as a notebook: {str(error).splitlines()[0]} "
            "Repair it in an editor, or restore an earlier copy."
        ) from error


def plain(value: object) -> Any:
    """As JSON holds it: with ordinary dictionaries, and YAML's dates as text."""
    return json.loads(json.dumps(value, default=str))


def tags(cell: NotebookNode) -> set[str]:
    """A cell's tags, however they were capitalised or listed."""
    words = re.findall(r"[\w-]+", str(cell.metadata.get("tags", "")).lower())
    return {word.replace("remove_", "remove-") for word in words}  # Jupyter Book takes either


def prose(cell: NotebookNode) -> list[str]:
    """A cell's Markdown: its source, unless that is code, and its text for the slides."""
    texts = [cell.source if cell.cell_type == "markdown" else "", cell.metadata.get("slide_text")]
    return [text for text in texts if text and isinstance(text, str)]


def page_prose(page: NotebookNode) -> list[str]:
    return [text for cell in page.cells for text in prose(cell)]


def page_parts(page: NotebookNode, *kinds: str) -> list[Part]:
    """The parts of these kinds in all of a page's Markdown."""
    return [part for text in page_prose(page) for part in find(text, *kinds)]


def edit_prose(cell: NotebookNode, edit: Callable[[str], str]) -> None:
    if cell.cell_type == "markdown":
        cell.source = edit(cell.source)
    if isinstance(cell.metadata.get("slide_text"), str):
        cell.metadata.slide_text = edit(cell.metadata.slide_text)


def code_cells(page: NotebookNode) -> list[NotebookNode]:
    """The cells that have something to run."""
    return [cell for cell in page.cells if cell.cell_type == "code" and cell.source.strip()]


def is_python(page: NotebookNode) -> bool:
    return str(page.metadata.get("kernelspec", {}).get("language", "python")).lower() == "python"


def is_solution(cell: NotebookNode) -> bool:
    return bool(tags(cell) & {"solution", "solutions"})


def describe(cell: NotebookNode, index: int) -> str:
    """A cell's position, counting every cell from 1, and its opening words."""
    opening = " ".join(cell.source.split())
    return f'cell {index + 1} ("{opening[:40]}{"..." if len(opening) > 40 else ""}")'
