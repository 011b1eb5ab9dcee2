"""Run the notebooks and store their outputs."""

from pathlib import Path

import nbformat

from linmodlib.course.run.execute import execute
from linmodlib.course.run.outputs import stamp
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.numbering import renumber
from linmodlib.course.source.pages import named_pages
from linmodlib.course.source.project import CourseError, Progress, read_text
from linmodlib.course.writing import write_all


def refresh(path: Path, progress: Progress = lambda message: None) -> list[Path]:
    """Store fresh outputs in one notebook or in all of a course's; return those that changed.

    Nothing is written until every notebook has run, so a failure leaves them all as they were.
    """
    texts = {}
    for name, page in named_pages(path).items():
        if page.suffix == ".ipynb":
            progress(f"Running {name}")
            texts[page] = read_text(page), _with_fresh_outputs(page)
    changed = [page for page, (old, new) in texts.items() if old != new]
    for page in changed:
        if read_text(page) != texts[page][0]:
            raise CourseError(f"{page.name} was edited meanwhile. Nothing was stored: run again.")
    write_all({page: texts[page][1].encode() for page in changed})
    return changed


def _with_fresh_outputs(page: Path) -> str:
    notebook = nbformat.v4.upgrade(read_notebook(page))  # gives each cell an id that then stays
    notebook.metadata.pop("orig_nbformat_minor", None)
    execute(notebook, page)
    renumber(notebook)
    # Keep nothing that depends on the machine or the clock.
    notebook.metadata.get("language_info", {}).pop("version", None)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            if "linmodlib_slider" in output.get("metadata", {}):
                # It holds every frame again, and Jupyter runs no stored script.
                output.data.pop("application/javascript", None)
    stamp(notebook, page)
    return str(nbformat.writes(notebook)) + "\n"
