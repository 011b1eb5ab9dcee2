"""Which questions a chapter includes: those named, in quotes, in a cell's call of `practice`.

Only the cell's source counts, so no other question can reach an edition.
"""

import ast
import os
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from linmodlib.course.quiz.question import read_question, seen_text
from linmodlib.course.quiz.typesetting import in_panels, markdown_table
from linmodlib.course.quiz.variant import Variant
from linmodlib.course.source.cells import tags
from linmodlib.course.source.code import file_names, syntax_tree
from linmodlib.course.source.escaping import fenced
from linmodlib.course.source.markdown import find
from linmodlib.course.source.markup import page_title
from linmodlib.course.source.project import CourseError

Pages = dict[Path, NotebookNode]

_ANSWERS = "Answers to the practice questions"


def included(page: NotebookNode) -> list[str]:
    return [name for cell in page.cells for name in _read_cell(cell, page)[0]]


def only_practises(cell: NotebookNode, page: NotebookNode) -> bool:
    """Whether a cell shows practice questions, and does nothing else."""
    return _read_cell(cell, page)[1] and "remove-output" not in tags(cell)


def included_files(page: NotebookNode, path: Path, root: Path) -> dict[Path, bytes]:
    """The questions that a page includes, and the course's files that their code names."""
    files = {}
    for name in included(page):
        file = Path(os.path.normpath(path.parent / name))
        if root not in file.parents:
            raise CourseError(f"{path.name} includes {name}. Move that question into {root}.")
        files[file] = seen_text(file).encode()
        for text in file_names(*read_question(file).code):
            named = Path(os.path.normpath(file.parent / text))
            if root in named.parents and named.suffix != ".md" and os.path.isfile(named):
                files[named] = named.read_bytes()
    return files


def replace_practice(page: NotebookNode, text: Callable[[list[str]], str]) -> None:
    """Put Markdown, made from the questions' paths, in the place of each call's output."""
    cells = []
    for cell in page.cells:
        names, alone = _read_cell(cell, page)
        if names:
            cell.outputs = [x for x in cell.outputs if "linmodlib-question" not in str(x)]
        cells += [] if alone else [cell]
        if names:
            cells.append(new_markdown_cell(text(names), metadata={"tags": sorted(tags(cell))}))
    page.cells = cells


def with_printed_practice(pages: Pages, back: Path, mark: Callable[[Path], str]) -> Pages:
    """Print one variant of each question. Answers get the page `back`, or end a lone chapter.

    There each chapter's start on a new sheet, with its `mark`, so that they can be cut out with it.
    """
    pages, sections = dict(pages), []
    for path in [path for path, page in pages.items() if included(page)]:
        page = pages[path] = deepcopy(pages[path])
        answers = "\n\n".join(_print_practice(page, path.parent))
        if len(pages) == 1:
            page.cells.append(new_markdown_cell(f"## {_ANSWERS}\n\n{answers}"))
        else:
            sections.append(
                f"## {page_title(page) or path.stem}\n\n{_raw(mark(path))}{answers}\n\n"
            )
    if sections:
        text = f"# {_ANSWERS}\n\n" + _raw(r"\clearpage").join(sections)
        pages[back] = new_notebook(cells=[new_markdown_cell(text)])
    return pages


def _raw(latex: str) -> str:
    return fenced(latex, "{raw} latex") + "\n\n"


def _print_practice(page: NotebookNode, folder: Path) -> list[str]:
    """Put the questions on a page, and return the paragraphs of their answers."""
    from linmodlib.course.quiz.drawing import draw

    above = takewhile(lambda cell: not _read_cell(cell, page)[0], page.cells)
    texts = (cell.source for cell in above if cell.cell_type == "markdown")
    in_section = any(part.level > 1 for text in texts for part in find(text, "heading"))
    asked, answers = {}, []
    for number, name in enumerate(dict.fromkeys(included(page)), start=1):
        variant = draw(read_question(folder / name), seed=0).variant
        heading = f"## Practice {number}: {variant.title}"
        asked[name] = "\n\n".join(["#" * in_section + heading, *_asked(variant)])
        answers += ["#" + heading, *_answered(variant)]
    replace_practice(page, lambda names: "\n\n".join(asked[name] for name in names))
    return answers


def _asked(variant: Variant) -> Iterator[str]:
    yield variant.story
    if variant.data:
        yield markdown_table(in_panels(variant.data))
    for letter, part in variant.lettered:
        yield f"**({letter})** {part.prompt}"
        yield part.options


def _answered(variant: Variant) -> Iterator[str]:
    for letter, part in variant.lettered:
        yield f"**({letter})** {part.shown(part.key, figures=4).replace('-', '−')}"
        replies = [
            f"- {f'Not {part.shown(x)}. ' if part.is_choice else ''}{x.reply}"
            for x in part.answers
            if x.reply
        ]
        yield "\n".join(replies)
    yield variant.solution


def _read_cell(cell: NotebookNode, page: NotebookNode) -> tuple[list[str], bool]:
    """The paths that a cell gives to `practice`, and whether it does nothing else."""
    if cell.cell_type != "code" or "practice" not in cell.source or "remove-cell" in tags(cell):
        return [], False
    if not any("linmodlib.course" in other.source for other in page.cells):
        return [], False  # some other function of that name
    if not (tree := syntax_tree(cell.source)):
        return [], False
    calls = [node for node in ast.walk(tree) if _is_practice(node) and isinstance(node, ast.Call)]
    arguments = [argument for call in calls for argument in call.args]
    names = [x.value for x in arguments if isinstance(x, ast.Constant) and isinstance(x.value, str)]
    if len(names) < len(arguments):
        raise CourseError(
            f"{ast.unparse(calls[0])[:60]}: practice is public, so name each question in full, "
            'as in practice("questions/blocks/efficiency.md").'
        )
    others = [x for x in tree.body if not isinstance(x, ast.Import | ast.ImportFrom)]
    return names, bool(names) and all(_is_practice(getattr(x, "value", None)) for x in others)


def _is_practice(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "practice"
