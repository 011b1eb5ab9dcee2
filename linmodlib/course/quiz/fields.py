"""Fill a text's `{{ fields }}` with numbers, words, tables and figures, as Markdown."""

import re
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from linmodlib.course.quiz.question import FIELD, split_format
from linmodlib.course.quiz.typesetting import markdown_table
from linmodlib.errors import LinmodError

_FIGURES = 4  # significant
_MOST_DECIMALS = 8
_MOST_ROWS = 2000
_PICTURE_DPI, _PRINTED_DPI = 125, 170
_PICTURE_COLOURS = 64
# Maths does not end at a dollar that has a space before it and starts a word: that was a price.
_DOLLARS = re.compile(
    r"(`+).*?\1|\\.|\$\$.*?\$\$|(?P<price>\$)(?=(?:\d|\{\{)[^$]*(?:[\s(]\$[\w\\{]|\Z))|\$[^$]*\$",
    re.DOTALL,
)


def fill(text: str, evaluate: Callable[[str], Any], pictures: bool = True) -> str:
    def shown(field: re.Match[str]) -> str:
        expression, form = split_format(field[1] or field[2])
        value, before = evaluate(expression), text[: field.start()]
        if isinstance(value, Axes | Figure):
            if not re.search(r"!\[.+\]\($", before):
                raise LinmodError(f"describe the figure: ![What it shows]({field[0]}).")
            return _picture(value.figure) if pictures else "picture"
        if isinstance(value, Real):
            in_maths = len(re.findall(r"(?<!\\)\$\$?", before)) % 2 == 1
            return _number(value, form, in_maths)
        if isinstance(value, str):
            return value
        if isinstance(value, pd.DataFrame):
            return f"\n\n{markdown_table(rows(value, exact=False))}\n\n"
        if hasattr(value, "_repr_latex_"):  # the library's tables and summaries
            return f"\n\n```text\n{value!r}\n```\n\n"
        raise LinmodError(
            f"{field[0]} is a {type(value).__name__}. A field shows a number, a text, "
            "a DataFrame, one of the library's tables or a figure."
        )

    text = _DOLLARS.sub(lambda found: r"\$" if found["price"] else found[0], text)
    if re.search(r"!\[.*?\]\((?!\{\{)", text):
        raise LinmodError("a picture comes from a field: ![What it shows]({{ ax }}).")
    return re.sub(r"\n{3,}", "\n\n", FIELD.sub(shown, text)).strip()


def rows(frame: pd.DataFrame, exact: bool) -> list[list[str]]:
    """A frame's head and rows as text. If `exact`, reading them back gives the same numbers."""
    if len(frame) > _MOST_ROWS:
        raise LinmodError(f"a table has {len(frame):,} rows, and the limit is {_MOST_ROWS:,}.")
    if frame.index.name or not pd.api.types.is_integer_dtype(frame.index):  # the rows have labels
        names = [name or " " for name in frame.index.names]
        repeated = set(names) <= set(frame.columns)
        frame = frame if repeated else frame.reset_index(names=names, allow_duplicates=True)
    columns = [[str(name), *_cells(column, exact)] for name, column in frame.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def _cells(column: pd.Series, exact: bool) -> list[str]:
    values, missing = column.to_numpy(), "NA" if exact else ""
    if values.dtype.kind != "f":
        return [missing if pd.isna(value) else str(value) for value in values]
    for decimals in range(_MOST_DECIMALS + 1):
        if not (abs(values.round(decimals) - values) > 1e-12 * abs(values)).any():
            return [missing if np.isnan(x) else f"{x:z.{decimals}f}" for x in values]
    if exact:
        raise LinmodError(f"round the column {column.name!r} of `data` before using it.")
    return [missing if np.isnan(x) else _digits(x) for x in values]


def _number(value: Any, form: str, in_maths: bool) -> str:
    if not np.isfinite(value):
        raise LinmodError(f"a field is {value}.")
    text = format(value, form) if form else _digits(value)
    if power := re.fullmatch(r"(.+)e(.\d+)", text):
        latex = rf"{power[1]} \times 10^{{{int(power[2])}}}"
        return latex if in_maths else f"${latex}$"
    return text.replace("%", r"\%").replace(",", "{,}") if in_maths else text.replace("-", "−")


def _digits(value: Any) -> str:
    if isinstance(value, Integral):
        return str(value)
    return f"{value:.0f}" if 10**_FIGURES <= abs(value) + 0.5 < 1e9 else f"{value:z.{_FIGURES}g}"


def _picture(figure: Any) -> str:
    """Drawn once and given the quickest palette, since a class needs hundreds."""
    figure.set_dpi(_PICTURE_DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    png = BytesIO()
    image = image.quantize(_PICTURE_COLOURS, Image.Quantize.FASTOCTREE)
    # Averaging leaves the background a shade off white, which would show on paper.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
    image.save(png, "png", dpi=(_PRINTED_DPI, _PRINTED_DPI))
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
