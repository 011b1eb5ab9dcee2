"""Merge our changes to a file with the instructor's, given the base that both started from.

Where both changed the same thing, the instructor's version stays, and the clash is recorded.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from nbdime.merging.decisions import apply_decisions
from nbdime.merging.generic import decide_merge
from nbformat import NotebookNode, from_dict

from linmodlib.course.source.cells import code_cells
from linmodlib.course.source.numbering import renumber

Cells = dict[str, NotebookNode]
# Jupyter writes these as a notebook is used, so they are nobody's edits.
_VIEW_STATE = {"collapsed", "execution", "scrolled", "trusted", "vscode"}
_UNSET = {"editable": True, "slideshow": {"slide_type": ""}}
_LEAST_LIKENESS = 0.5  # the share of its words that an edited cell keeps


@dataclass(frozen=True)
class Conflict:
    """The instructor's text, which was kept, and the release's. Either may be empty."""

    yours: str
    ours: str


def merge_text(base: str, yours: str, ours: str) -> tuple[str, list[Conflict]]:
    lines, clashes = _merge(*(text.splitlines(keepends=True) for text in (base, yours, ours)))
    conflicts = [Conflict(_added(c.local_diff), _added(c.remote_diff)) for c in clashes]
    return "".join(lines), conflicts


def merge_notebooks(
    base: NotebookNode, yours: NotebookNode, ours: NotebookNode
) -> tuple[NotebookNode, list[Conflict]]:
    """Merge the order of the cells, then each cell, so that a cell can move and be edited."""
    old = {str(index): cell for index, cell in enumerate(base.cells)}
    your, our = dict(_named(yours, old, "yours")), dict(_named(ours, old, "ours"))
    edited = {name for name in old.keys() & your.keys() if _differ(your[name], old[name])}
    conflicts = [Conflict(your[n].source, "") for n in your if n in edited and n not in our]
    order, _ = _merge(list(old), list(your), _keeping(edited, list(our), list(old)), both=True)
    cells = []
    for name in dict.fromkeys(order):
        if name not in old or (name in edited and name not in our):
            cells.append(your.get(name) or our[name])
        elif name in your and name in our:
            cell = _merge_cell(old[name], your[name], our[name])
            cells.append(cell or your[name])
            conflicts += [] if cell else [Conflict(your[name].source, our[name].source)]
    conflicts += [
        Conflict("", our[name].source)
        for name in old
        if name not in your and name in our and our[name].source != old[name].source
    ]
    metadata, _ = _merge(base.metadata, yours.metadata, ours.metadata)
    merged = from_dict({**ours, "cells": deepcopy(cells), "metadata": metadata})
    _settle_outputs(merged, yours, ours)
    _give_unique_ids(merged)
    renumber(merged)
    return merged, conflicts


def _merge(base: Any, yours: Any, ours: Any, *, both: bool = False) -> tuple[Any, list[Any]]:
    """nbdime's merge, and its conflicts, each settled for the instructor or by keeping `both`."""
    decisions = decide_merge(base, yours, ours)
    clashes = [decision for decision in decisions if decision.conflict]
    for clash in clashes:
        clash.action = "local_then_remote" if both else "local"
    return apply_decisions(deepcopy(base), decisions), clashes


def _added(changes: list[Any] | None) -> str:
    return "".join("".join(change.get("valuelist", [])) for change in changes or [])


def _named(notebook: NotebookNode, old: Cells, side: str) -> Iterator[tuple[str, NotebookNode]]:
    """Each cell under the name of the base cell that it came from, or else a new name."""
    free, names = dict(old), {}
    for likeness in (_same_id, _same_text, _shared_words):
        scores = [
            (-score, index, name)
            for index, cell in enumerate(notebook.cells)
            if index not in names
            for name, origin in free.items()
            if (score := likeness(cell, origin)) >= _LEAST_LIKENESS
        ]
        for _, index, name in sorted(scores, key=lambda found: found[:2]):
            if index not in names and name in free:
                names[index] = name
                del free[name]
    for index, cell in enumerate(notebook.cells):
        yield names.get(index, f"{side} {index}"), cell


def _same_id(cell: NotebookNode, origin: NotebookNode) -> float:
    return float("id" in cell and cell.id == origin.get("id"))


def _same_text(cell: NotebookNode, origin: NotebookNode) -> float:
    return float((cell.cell_type, cell.source) == (origin.cell_type, origin.source))


def _shared_words(cell: NotebookNode, origin: NotebookNode) -> float:
    if cell.cell_type != origin.cell_type:
        return 0
    return SequenceMatcher(None, cell.source.split(), origin.source.split(), False).ratio()


def _keeping(edited: set[str], ours: list[str], old: list[str]) -> list[str]:
    """Our order, with each cell that we dropped but the instructor edited put back."""
    for position, name in enumerate(old):
        if name in edited and name not in ours:
            before = next((n for n in reversed(old[:position]) if n in ours), None)
            ours.insert(ours.index(before) + 1 if before else 0, name)
    return ours


def _content(cell: NotebookNode) -> dict[str, Any]:
    metadata = {
        key: value
        for key, value in cell.metadata.items()
        if key not in _VIEW_STATE and value != _UNSET.get(key, [])
    }
    return {
        "cell_type": cell.cell_type,
        "lines": f"{cell.source}\n".splitlines(keepends=True),
        "metadata": metadata,
        "attachments": dict(cell.get("attachments", {})),
    }


def _differ(first: NotebookNode, second: NotebookNode) -> bool:
    return _content(first) != _content(second)


def _merge_cell(base: NotebookNode, yours: NotebookNode, ours: NotebookNode) -> NotebookNode | None:
    if not _differ(yours, base):
        return ours
    merged, clashes = _merge(*map(_content, (base, yours, ours)))
    # Two edits of one piece of code may each be right and together be wrong.
    both_coded = yours.cell_type == "code" and len({base.source, yours.source, ours.source}) == 3
    if clashes or both_coded:
        return None
    source = "".join(merged["lines"]).removesuffix("\n")
    return from_dict({**yours, "source": source, "metadata": merged["metadata"]})


def _settle_outputs(merged: NotebookNode, *versions: NotebookNode) -> None:
    """Stored outputs hold only if the code is all one version's. Otherwise a build will run it."""
    code = code_cells(merged)
    for version in map(code_cells, reversed(versions)):
        if [cell.source for cell in version] == [cell.source for cell in code]:
            for cell, ran in zip(code, version, strict=True):
                cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
            return
    for cell in code:
        cell.outputs, cell.execution_count = [], None


def _give_unique_ids(notebook: NotebookNode) -> None:
    seen: set[str] = set()
    for index, cell in enumerate(notebook.cells):
        if cell.get("id") in (None, *seen):
            cell["id"] = f"merged-{index}"
        seen.add(cell.id)
