"""Give a page outputs that its code, as it now stands, really produces."""

import hashlib
import json
from copy import deepcopy
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from linmodlib.course.run.cache import file_states, fingerprint, library_state
from linmodlib.course.run.execute import execute
from linmodlib.course.source.cells import code_cells, read_notebook, tags
from linmodlib.course.source.files import FileFinder, outside_files
from linmodlib.course.source.project import Course, CourseError, Progress, root_above
from linmodlib.course.writing import write_all

STAMP = "linmodlib"  # in a notebook's metadata: which code and files gave the stored outputs
_RUNNING_TAGS = {"raises-exception", "skip-execution"}


def stamp(notebook: NotebookNode, path: Path) -> None:
    """Vouch for a notebook's outputs, so that a build shows them without running it."""
    root = root_above(path)
    notebook.metadata[STAMP] = {"ran": _state(notebook, path, FileFinder(root) if root else None)}


def bring_up_to_date(
    page: NotebookNode,
    path: Path,
    course: Course,
    finder: FileFinder,
    cache: Path,
    progress: Progress,
) -> list[str]:
    """Run a page if need be, as Jupyter Book's `execute` settings allow. Return any warnings."""
    settings = course.config.get("execute") or {}
    mode = settings.get("execute_notebooks", "auto")
    patterns = settings.get("exclude_patterns") or []
    stamped = page.metadata.get(STAMP, {}).get("ran")
    current = stamped == _state(page, path, finder)
    if mode in ("off", False) or any(fnmatch(str(path), f"*{text}") for text in patterns):
        edited = f"{course.name(path)} has changed since `linmodlib refresh` stored its outputs"
        return [f"WARNING: {edited}, and may not be run."] if stamped and not current else []
    code = code_cells(page)
    complete = all(cell.execution_count is not None and not _failed(cell) for cell in code)
    if not code or (complete and current and mode != "force"):
        return []
    inputs = finder.inputs(page, path.parent) | outside_files(page, path.parent, course.root)
    try:
        _run(page, path, inputs, cache, progress)
    except CourseError as error:
        if stamped or not complete or mode == "force":
            raise
        # Its author may have run it elsewhere, with a package or data that is not here.
        cause = str(error).splitlines()[0]
        return [f"WARNING: showing stored outputs that could not be confirmed. {cause}"]
    return []


def _state(notebook: NotebookNode, path: Path, finder: FileFinder | None) -> str:
    """The same on every computer, whatever git does to the ends of lines."""
    inputs = finder.inputs(notebook, path.parent) - {path} if finder else ()
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in inputs)
    cells = [(cell.source, cell.outputs) for cell in code_cells(notebook)]
    digests = sorted(hashlib.sha256(content).hexdigest() for content in contents)
    return fingerprint(json.dumps(cells, sort_keys=True), digests)


def _failed(cell: NotebookNode) -> bool:
    raised = any(output.output_type == "error" for output in cell.outputs)
    return raised and "raises-exception" not in tags(cell)


def _run(page: NotebookNode, path: Path, inputs: set[Path], cache: Path, say: Progress) -> None:
    """Fill in a page's outputs, from the last run if its code and data are unchanged."""
    code = [(cell.source, sorted(tags(cell) & _RUNNING_TAGS)) for cell in code_cells(page)]
    key = fingerprint(code, file_states(inputs), library_state())
    stored = cache / f"{fingerprint(path)}.ipynb"
    last = read_notebook(stored) if stored.exists() else None
    if last is None or last.metadata.pop("key") != key:
        say(f"Running {path.name}")
        last = deepcopy(page)
        execute(last, path)
        kept = new_notebook(cells=last.cells, metadata={**last.metadata, "key": key})
        write_all({stored: nbformat.writes(kept).encode()})
    for cell, ran in zip(code_cells(page), code_cells(last), strict=True):
        cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    for name in ("language_info", "widgets"):
        if name in last.metadata:
            page.metadata[name] = last.metadata[name]
