"""A student's notebook, and the reading of the answers that are stored in it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from linmodlib.course.quiz.paper import METADATA, Paper
from linmodlib.course.quiz.variant import ACCURACY, count_marks, read_number
from linmodlib.course.source.escaping import markdown_text
from linmodlib.course.source.project import KERNEL

Notebook = dict[str, Any]

ID_LINE = "**Student id:** "
_INSTRUCTIONS = (
    "These data are yours alone. Work in cells of your own. Then put each answer in the place "
    "of the `...` in its cell, as a value or an expression, and run that cell. "
    f"{ACCURACY} Save the notebook, and hand it in under the same file name."
)
_IMPORTS = "import io\n\nimport numpy as np\nimport pandas as pd\n\nimport linmodlib as lml"
_ASSIGNMENT = re.compile(r"^([ \t]*)answer_(\d+[a-z])[ \t]*([-+*/]*)=(?!=)([^#\n]*)", re.MULTILINE)
_PRINTED = re.compile(r"^Answer (\d+[a-z]):(.*)", re.MULTILINE)
_BLANK = ("", "...", "Ellipsis", "None")
_LONGEST_ANSWER = 80


def notebook_bytes(paper: Paper, title: str) -> bytes:
    cells: list[dict[str, Any]] = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, source) in enumerate(_cells(paper, title))
    ]
    ours = {"student": paper.student.id, "data_checksum": paper.checksum}
    metadata = {"kernelspec": KERNEL, METADATA: ours}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _cells(paper: Paper, title: str) -> Iterator[tuple[str, str]]:
    student = paper.student
    name = [f"**Name:** {markdown_text(student.name)}"] if student.name else []
    heading = [f"# {markdown_text(title)}", *name, ID_LINE + markdown_text(student.id)]
    yield "markdown", "\n\n".join([*heading, f"{count_marks(paper.marks)}. {_INSTRUCTIONS}"])
    yield "code", _IMPORTS
    for number, variant in enumerate(paper.variants, start=1):
        yield "markdown", f"## {number}. {variant.title}\n\n{variant.story}"
        if variant.data:
            yield "code", f"{variant.python}\ndata.head()"
        yield "code", ""
        for letter, part in variant.lettered:
            prompt = f"**({letter})** {part.prompt} *[{count_marks(part.marks)}]*"
            yield "markdown", f"{prompt}\n\n{part.options}".strip()
            label, kind = (
                f"{number}{letter}",
                "a letter in quotes" if part.is_choice else "a number",
            )
            yield (
                "code",
                f'answer_{label} = ...  # {kind}\nprint("Answer {label}:", answer_{label})',
            )


def stored_answers(notebook: Notebook) -> dict[str, str]:
    """What was answered, by label. Nothing is run.

    A typed value counts even if its cell was not run again; a computed one is what was printed.
    """
    written: dict[str, list[tuple[bool, str, bool]]] = {}
    printed: dict[str, str] = {}
    for cell in notebook["cells"]:
        source = text_of(cell.get("source")) if cell.get("cell_type") == "code" else ""
        for indent, label, operator, value in _ASSIGNMENT.findall(source):
            if (typed := _bare(value)) not in _BLANK:
                is_quoted = re.fullmatch(r"""\s*(["'])[^"']*\1[\s;]*""", value)
                is_value = bool(is_quoted) or read_number(typed) is not None
                is_plain = is_value and not indent and not operator
                in_own_cell = f"Answer {label}:" in source
                written.setdefault(label, []).append((in_own_cell, typed, is_plain))
        for output in cell.get("outputs") or []:
            printed |= {x: _bare(y) for x, y in _PRINTED.findall(text_of(output.get("text")))}
    answers = {label: text for label, text in printed.items() if text not in _BLANK}
    for label, found in written.items():
        found = [entry for entry in found if entry[0]] or found
        if label not in answers or all(is_plain for _, _, is_plain in found):
            answers[label] = found[-1][1]
    return answers


def text_of(field: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    return "".join(field or "")


def _bare(text: str) -> str:
    return text.strip(" \t\r;[]\"'“”‘’")[:_LONGEST_ANSWER]
