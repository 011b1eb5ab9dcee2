"""Put solutions that a notebook keeps at its end back under their exercises.

Jupyter unfolds any cell that Shift-Enter reaches, so in a notebook a solution stays shut only if it
is out of the way. A solution cell that holds just `[Solution 3](#Solution-3)` stands for the cells
under the heading `### Solution 3`.
"""

import re

from nbformat import NotebookNode

from linmodlib.course.source.cells import is_solution

_POINTER = re.compile(r"\[Solution (\d+)\]\(#Solution-\1\)")
_HEADING = re.compile(r"### Solution (\d+)")
_PART = "## Solutions"


def reading_order(notebook: NotebookNode) -> list[int]:
    """The positions of the cells as a page shows them."""
    texts = [cell.source.strip() if is_solution(cell) else "" for cell in notebook.cells]
    pointers = {i: found[1] for i, text in enumerate(texts) if (found := _POINTER.fullmatch(text))}
    moved: dict[str, list[int]] = {}
    staying, current = [], None
    for index, text in enumerate(texts):
        if heading := _HEADING.fullmatch(text):
            current = heading[1] if heading[1] in pointers.values() else None
            if current:
                continue
        elif not is_solution(notebook.cells[index]):
            current = None
        if current:
            moved.setdefault(current, []).append(index)
        elif not (text == _PART and pointers):
            staying.append(index)
    return [
        position for index in staying for position in moved.pop(pointers.get(index, ""), [index])
    ]
