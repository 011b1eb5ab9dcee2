"""Make the students' copy of a page."""

from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from linmodlib.course.edition.hidden import (
    drop_hidden,
    drop_hidden_directives,
    drop_private_metadata,
)
from linmodlib.course.edition.untagged import refuse_untagged
from linmodlib.course.source.cells import is_solution
from linmodlib.course.source.directives import Unclosed, lines_within
from linmodlib.course.source.project import CourseError


def for_students(page: NotebookNode, name: str, released: bool = False) -> NotebookNode:
    """A copy with nothing that the page hides, and with its solutions only if they are released."""
    page = deepcopy(page)
    try:
        unsolved = _cut_solution_directives(deepcopy(page.cells))
        visible = [cell for cell in unsolved.values() if drop_hidden(cell, page)]
        # A release is of what is marked as a solution, no more.
        refuse_untagged(unsolved, name, _answered(page.cells))
    except Unclosed:
        raise CourseError(
            f"{name}: a solution or exercise directive is never closed. Add its closing fence, "
            "and make its fences longer than any inside it."
        ) from None
    if released:
        return as_released(page)
    page.cells = [cell for cell in visible if not is_solution(cell)]
    return _finished(page)


def as_released(page: NotebookNode) -> NotebookNode:
    """A copy with its solutions, but nothing that the page hides."""
    page = deepcopy(page)
    page.cells = [cell for cell in page.cells if drop_hidden(cell, page)]
    return _finished(page)


def _finished(page: NotebookNode) -> NotebookNode:
    drop_hidden_directives(page)
    drop_private_metadata(page)
    _renumber(page)
    return page


def _cut_solution_directives(cells: list[NotebookNode]) -> dict[int, NotebookNode]:
    """What is left of the cells, by their places in the page."""
    left = {}
    for index, lines in enumerate(lines_within(cells, "solution")):
        cell = cells[index]
        if lines:
            cell.source = _without(cell.source, lines)
            cell.metadata.pop("slide_text", None)  # it may sum up what was cut
        elif isinstance(text := cell.metadata.get("slide_text"), str):
            cell.metadata.slide_text = _without_directives(text)
        if cell.source.strip() or not lines:
            left[index] = cell
    return left


def _answered(cells: list[NotebookNode]) -> set[int]:
    """The cells before which the latest directive is a solution, not an exercise."""
    solutions = lines_within(cells, "solution")
    texts = (cell.source if cell.cell_type == "markdown" else "" for cell in cells)
    # The fences of a solution inside an exercise could hide that exercise's end.
    exercises = lines_within(list(map(_blanked, texts, solutions)), "exercise")
    places, answered = set(), False
    for index, (asked, solved) in enumerate(zip(exercises, solutions, strict=True)):
        if answered:
            places.add(index)
        if asked or solved:
            answered = max(solved, default=-1) >= max(asked, default=-1)
    return places


def _blanked(text: str, lines: set[int]) -> NotebookNode:
    kept = ("" if number in lines else line for number, line in enumerate(text.split("\n")))
    return NotebookNode(cell_type="markdown", source="\n".join(kept))


def _without_directives(text: str) -> str:
    return _without(text, *lines_within([new_markdown_cell(text)], "solution"))


def _without(text: str, lines: set[int]) -> str:
    return "\n".join(line for number, line in enumerate(text.split("\n")) if number not in lines)


def _renumber(page: NotebookNode) -> None:
    executed = [cell for cell in page.cells if cell.get("execution_count")]
    for count, cell in enumerate(executed, start=1):
        for part in (cell, *cell.outputs):
            if "execution_count" in part:
                part.execution_count = count
