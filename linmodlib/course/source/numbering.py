"""Number a page's figures and equations, and keep the links to them in step.

The numbers are written into the text, so that they are the same wherever a notebook is shown:

    <a id="fig-plan"></a>**Figure 3.** The caption.       ... as [Figure 3](#fig-plan) shows

    <a id="eq-model"></a>

    $$ y = X\\beta \\tag{2} $$                              ... by [(2)](#eq-model)
"""

import re
from collections.abc import Iterator
from itertools import count

from nbformat import NotebookNode

from linmodlib.course.source.cells import edit_prose, prose
from linmodlib.course.source.markdown import is_verbatim, parse, rewrite

ANCHOR = re.compile(r'<a (?:id|name)="(?P<name>[^"]+)"></a>')
CAPTION_LABEL = re.compile(r"Figure \d+\.")
TAG = re.compile(r"\\tag\{(\d+)\}")

_NUMBERED = re.compile(
    r'<a id="(?P<name>(?P<kind>fig|eq)-[^"]+)"></a>'
    r"(?:\*\*Figure |[\s>]*\$\$(?:(?!\$\$).)*?\\tag\{)(?P<number>\d+)",
    re.DOTALL,
)
_LINK = re.compile(
    r"\[[^][\d]*(?P<number>\d+)[^][\d]*\]\(#(?P<name>(?:fig|eq)-[^)\s]+)\)", re.DOTALL
)


def renumber(notebook: NotebookNode) -> None:
    """Write the right number in every caption, tag and link."""
    numbers = _numbers(notebook)
    for cell in notebook.cells:
        edit_prose(cell, lambda text: _renumbered(text, numbers))


def out_of_step(notebook: NotebookNode) -> Iterator[tuple[int, str]]:
    """The cells with a wrong number, a name used twice, or a link to nothing."""
    numbers, seen = _numbers(notebook), set[str]()
    for index, cell in enumerate(notebook.cells):
        for found in _numbered(cell):
            if found["name"] in seen:
                yield index, f"{found['name']} is the name of an earlier one. Rename it."
            seen.add(found["name"])
        for text in prose(cell):
            for link in _matches(_LINK, text):
                if link["name"] not in numbers:
                    yield index, f"{link[0]} leads to no numbered figure or equation of this page."
            if _renumbered(text, numbers) != text:
                yield index, "a figure or equation has the wrong number. Run `linmodlib refresh`."


def _numbered(cell: NotebookNode) -> list[re.Match[str]]:
    """A cell's figures and equations. Its text for the slides only repeats them."""
    return _matches(_NUMBERED, cell.source) if cell.cell_type == "markdown" else []


def _matches(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Those outside code and comments."""
    unread = [
        range(part.start, part.end)
        for part in parse(text)
        if is_verbatim(part)
        or part.kind == "comment"
        or (part.kind == "html" and part.text.startswith("<!--"))
    ]
    return [x for x in pattern.finditer(text) if not any(x.start() in span for span in unread)]


def _numbers(notebook: NotebookNode) -> dict[str, int]:
    counters = {"fig": count(1), "eq": count(1)}
    places = [found for cell in notebook.cells for found in _numbered(cell)]
    return {found["name"]: next(counters[found["kind"]]) for found in places}


def _renumbered(text: str, numbers: dict[str, int]) -> str:
    places = [*_matches(_NUMBERED, text), *_matches(_LINK, text)]
    known = (found for found in places if found["name"] in numbers)
    return rewrite(text, [(found.span("number"), str(numbers[found["name"]])) for found in known])
