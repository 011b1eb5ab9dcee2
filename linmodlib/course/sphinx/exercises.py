"""Style the cells tagged `exercise`, and fold each run of cells tagged `solution`.

MyST-NB drops the tags of Markdown cells, so comments carry them into the document tree.
"""

from itertools import groupby
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from linmodlib.course.source.cells import is_solution, tags
from linmodlib.course.source.markdown import find, rewrite
from linmodlib.course.source.reading_order import reading_order
from linmodlib.course.sphinx.theme import SITE_BUILDERS

EXERCISE, START, END = "linmodlib-exercise", "linmodlib-solution", "linmodlib-solution-end"


def setup(app: Sphinx) -> None:
    app.add_transform(GatherSolutions)
    app.add_post_transform(FoldSolutions)


def mark_exercises(notebook: NotebookNode) -> None:
    cells: list[NotebookNode] = []
    in_order = [notebook.cells[index] for index in reading_order(notebook)]
    for folded, run in groupby(in_order, key=is_solution):
        if folded:
            cells += [_comment(START), *map(_without_headings, run), _comment(END)]
            continue
        for cell in run:
            if "your-answer" in tags(cell) and not cell.source.strip():
                continue
            opens_exercise = "exercise" in tags(cell) and cell.source.lstrip().startswith("##")
            cells += [cell, _comment(EXERCISE)] if opens_exercise else [cell]
    for index, cell in enumerate(cells):
        if notebook.nbformat_minor >= 5:
            cell.setdefault("id", f"linmodlib-{index}")
    notebook.cells = cells


def _comment(text: str) -> NotebookNode:
    return NotebookNode(cell_type="markdown", source=f"% {text}", metadata=NotebookNode())


def _without_headings(cell: NotebookNode) -> NotebookNode:
    """A heading would start a section, which cannot be folded and is listed in the contents."""
    if cell.cell_type != "markdown":
        return cell
    changes = [
        ((part.start, part.end), "" if part.text == "Solution" else f"\n**{part.text}**\n")
        for part in find(cell.source, "heading")
        if part.depth == 0  # one inside a box starts no section
    ]
    cell.source = rewrite(cell.source, changes)
    return cell


def _is_comment(node: nodes.Node, text: str) -> bool:
    return isinstance(node, nodes.comment) and node.astext().strip() == text


class GatherSolutions(SphinxTransform):
    """Put each solution in a container under a small heading, for every format."""

    default_priority = 200

    def apply(self, **kwargs: Any) -> None:
        for comment in list(self.document.findall(nodes.comment)):
            if _is_comment(comment, EXERCISE):
                comment.parent["classes"].append(EXERCISE)
                comment.parent.remove(comment)
            elif _is_comment(comment, START):
                self._gather(comment)

    def _gather(self, start: nodes.comment) -> None:
        solution = nodes.container("", nodes.rubric("", "Solution"), classes=[START])
        for node in start.parent.children[start.parent.index(start) + 1 :]:
            start.parent.remove(node)
            if _is_comment(node, END):
                break
            solution += node
        start.replace_self(solution)


class FoldSolutions(SphinxPostTransform):
    """On the site, a native <details> hides the solution: it needs no script."""

    default_priority = 200
    builders = SITE_BUILDERS

    def run(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(nodes.Element)):
            if START in node["classes"]:
                _fold(node, node.children[1:])  # less its heading
            elif "solution" in node["classes"] and not {"dropdown", "toggle"} & {*node["classes"]}:
                node.parent.replace(node, box := nodes.container(classes=[START]))  # a directive
                _fold(box, [node])


def _fold(box: nodes.Element, content: list[nodes.Node]) -> None:
    opening = nodes.raw("", "<details><summary>Solution</summary>", format="html")
    box[:] = [opening, *content, nodes.raw("", "</details>", format="html")]
