"""Every number that the text quotes must be, to its printed digits, a number in the outputs."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from linmodlib.course.check.numbers import Number, find_numbers, is_among
from linmodlib.course.check.outputs import steady
from linmodlib.course.check.plain_text import plain_output, plain_prose
from linmodlib.course.source.cells import (
    describe,
    is_solution,
    page_parts,
    prose,
    read_notebook,
    tags,
)
from linmodlib.course.source.links import address_of
from linmodlib.course.source.project import CourseError, read_text
from linmodlib.course.source.reading_order import reading_order

USUAL_LEVELS = {
    *("0.001", "0.005", "0.01", "0.025", "0.05", "0.95", "0.975", "0.99", "0.995"),
    *("1%", "2.5%", "5%", "10%", "90%", "95%", "97.5%", "99%", "100%"),
}
LARGEST_COUNT = 12
YEARS = range(1800, 2040)
# "3.5 taps fewer" quotes -3.5: these words carry the sign.
_DOWNWARD = re.compile(
    r"\b(?:below|less|fewer|lower|smaller|short|light|slower|fall|fell|drop|los[est]|minus"
    r"|decreas|reduc|behind|absolute)"
)


def misquoted(notebook: NotebookNode) -> list[tuple[int, str]]:
    """The cells whose text quotes a number that is neither printed nor declared as given."""
    everything = _printed(notebook.cells)
    main_text = _printed(cell for cell in notebook.cells if not is_solution(cell))
    faults = []
    premises: set[Decimal] = set()
    for index in reading_order(notebook):
        cell = notebook.cells[index]
        given = _given(notebook) | _given(cell)
        if "exercise" in tags(cell):
            premises = given
        in_solution = is_solution(cell)
        printed, given = (everything, given | premises) if in_solution else (main_text, given)
        for number in _unsupported(plain_prose(_text(cell)), printed, given):
            faults.append((index, _complaint(number, printed, "the cell's metadata")))
    return faults


def misquoted_from_links(page: Path) -> Iterator[tuple[str, str]]:
    """Check a page that has no code against the notebooks that it links to, if any.

    It may be a syllabus, full of dates and marks, so only what reads as a result is checked.
    A page that declares what is `given` has every number checked.
    """
    notebook = read_notebook(page)
    targets = {address_of(link.target) for link in page_parts(notebook, "link")}
    chapters = [page.parent / target for target in targets if target.endswith(".ipynb")]
    if not chapters or not all(chapter.is_file() for chapter in chapters):
        return  # the numbers of a deleted chapter cannot be looked up
    printed = _printed(cell for chapter in chapters for cell in read_notebook(chapter).cells)
    in_full, is_text = "given" in notebook.metadata, page.suffix == ".md"
    cells = [new_markdown_cell(_without_front_matter(page))] if is_text else notebook.cells
    for index, cell in enumerate(cells):
        text = plain_prose(_text(cell))
        for number in _unsupported(text, printed, _given(notebook) | _given(cell)):
            if in_full or _reads_as_result(number, text):
                line = text.count("\n", 0, number.start) + 1
                place = f"line {line}" if is_text else describe(cell, index)
                metadata = "the page's front matter" if is_text else "the cell's metadata"
                yield place, _complaint(number, printed, metadata)


def _without_front_matter(page: Path) -> str:
    """The page's text, each line still in its place."""
    return re.sub(r"(?sm)\A---\n.*?\n---$", lambda top: "\n" * top[0].count("\n"), read_text(page))


def _reads_as_result(number: Number, text: str) -> bool:
    """Whether it follows an equals sign, or has decimals and is no price."""
    before = text[max(0, number.start - 12) : number.start].rstrip("- ")
    is_price = before.endswith(("£", "€", "\\$"))
    return before.endswith(("=", "≈")) or ("." in number.text and not is_price)


def _unsupported(text: str, printed: set[Decimal], given: set[Decimal]) -> Iterator[Number]:
    for number in find_numbers(text):
        if _is_exempt(number, text) or given.intersection(map(abs, number.readings())):
            continue
        unsigned = number.value > 0 and bool(_DOWNWARD.search(_clause(text, number)))
        if not is_among(number, printed, either_sign=unsigned):
            yield number


def _is_exempt(number: Number, text: str) -> bool:
    written = number.text.lstrip("-").replace(" ", "")
    if not written.isdigit():
        return written in USUAL_LEVELS
    after_equals = text[: number.start].rstrip().endswith("=")
    return int(written) <= LARGEST_COUNT or (int(written) in YEARS and not after_equals)


def _clause(text: str, number: Number) -> str:
    """The few words on either side of a number, within its sentence."""
    before = re.split(r"[.;:]\s", text[: number.start])[-1].split()[-5:]
    after = re.split(r"[.;:]\s", text[number.start :])[0].split()[:8]
    return " ".join(before + after).lower()


def _complaint(number: Number, printed: set[Decimal], metadata: str) -> str:
    def distance(value: Decimal) -> Decimal:
        return min(abs(abs(value) - abs(reading)) for reading in number.readings())

    nearest = (
        f"the nearest is {min(sorted(printed), key=distance):g}"
        if printed
        else "no number is printed"
    )
    return (
        f"the text says {number.text}, which is in no output ({nearest}).\n    Correct it or "
        f'print it; if it is not a result, add "given": [{abs(number.value):g}] to {metadata}.'
    )


def _text(cell: NotebookNode) -> str:
    """All that the author wrote for the reader: Markdown, alt text, a slide's title and text."""
    alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")
    return "\n\n".join(map(str, [*prose(cell), alt, cell.metadata.get("slide_title", "")]))


def _printed(cells: Iterable[NotebookNode]) -> set[Decimal]:
    texts = (
        text for cell in cells for output in cell.get("outputs", []) for text in _shown(output)
    )
    return {value for text in texts for number in find_numbers(text) for value in number.readings()}


def _shown(output: NotebookNode) -> list[str]:
    data = output.get("data") or {"text/plain": output.get("text") or output.get("evalue", "")}
    if any(kind.startswith("image/") for kind in data):  # its text gives only a size in pixels
        return list(output.metadata.get("linmodlib_slider", {}).get("values", []))
    # Rich forms repeat the plain one, and LaTeX brings numbers of its own, such as column widths.
    kinds = [kind for kind in data if kind.startswith("text/")]
    if "text/html" in kinds and "text/latex" in kinds:
        kinds.remove("text/latex")
    return [plain_output(kind, steady(data[kind], output.get("name", kind))) for kind in kinds]


def _given(owner: NotebookNode) -> set[Decimal]:
    values = owner.metadata.get("given", [])
    try:
        return {abs(Decimal(str(v))) for v in (values if isinstance(values, list) else [values])}
    except InvalidOperation as error:
        raise CourseError(f'"given" must list numbers, as [200, 1.5], not {values}.') from error
