"""Compare a notebook's stored outputs with fresh ones, by strict nbval."""

from itertools import zip_longest
from pathlib import Path

from nbformat import NotebookNode
from nbval.plugin import find_comment_markers, find_metadata_tags

from linmodlib.course.check.numbers import first_changed_number
from linmodlib.course.check.outputs import lasting
from linmodlib.course.check.strict_nbval import Failure, failures

REMEDY = "If the new output is right, store it with `linmodlib refresh`."


def unchecked(notebook: NotebookNode) -> list[tuple[int, str]]:
    """The cells that nbval would pass without comparing anything."""
    skipped, never_run = [], []
    for index in _code_cells(notebook):
        cell = notebook.cells[index]
        options = dict([*find_metadata_tags(cell.metadata), *find_comment_markers(cell.source)])
        not_executed = "skip-execution" in cell.metadata.get("tags", [])
        if not_executed or options.get("skip") or options.get("check") is False:
            skipped.append((index, "it is marked to be skipped. Remove that tag or comment."))
        elif cell.execution_count is None and cell.source.strip():
            never_run.append((index, "it has not been run. Run `linmodlib refresh`."))
    return skipped + never_run[:1]


def outdated(notebook: NotebookNode, page: Path) -> list[tuple[int, str]]:
    """The cells that fail, or whose output is no longer the stored one."""
    cells = _code_cells(notebook)
    faults = [
        (cells[number], _fault(failure, notebook.cells[cells[number]].source))
        for number, failure in failures(notebook, page).items()
    ]
    return [(index, fault) for index, fault in faults if fault]


def _code_cells(notebook: NotebookNode) -> list[int]:
    return [index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]


def _fault(failure: Failure, code: str) -> str:
    """What is wrong with a cell that nbval failed, or "" if only a timing or the like differs."""
    if failure.error:
        return f"it fails: {failure.error}"
    old, new = lasting(failure.old, code), lasting(failure.new, code)
    for kind in sorted(old.keys() | new.keys(), key=lambda kind: (kind != "text/plain", kind)):
        for before, after in zip_longest(old.get(kind, []), new.get(kind, []), fillvalue=""):
            if before != after:
                return f"{_difference(before, after)}\n    {REMEDY}"
    same = old == new and _pictures(failure.old) == _pictures(failure.new)
    return "" if same else f"its outputs are not the stored ones. {REMEDY}"


def _pictures(outputs: list[NotebookNode]) -> int:
    return sum(any(kind.startswith("image/") for kind in out.get("data", {})) for out in outputs)


def _difference(before: str, after: str) -> str:
    numbers = first_changed_number(before, after)
    change = "the output {} is now {}.".format(*numbers) if numbers else "the output has changed."
    first = next(n for n, (a, b) in enumerate(zip_longest(before, after)) if a != b)
    start = max(0, first - 100)  # so that the change shows
    old, new = (text[start : start + 200] or "(nothing)" for text in (before, after))
    return f"{change}\n    old: {old}\n    new: {new}"
