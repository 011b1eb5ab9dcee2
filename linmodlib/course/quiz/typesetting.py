"""The Markdown of questions, and its HTML. Maths becomes MathML, which needs no script."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import zip_longest
from xml.etree.ElementTree import Element, fromstring, tostring

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from linmodlib.course.source.escaping import markdown_text
from linmodlib.errors import LinmodError

Maths = Callable[[str, bool], str]  # from LaTeX, and whether it is displayed, to HTML

_LINE, _GAP = 76, 3  # in characters
_SHORTEST_PANEL = 4  # rows


def _parser() -> MarkdownIt:
    """A parser for which HTML is text, since paper could not show it."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    return markdown.use(colon_fence_plugin).use(dollarmath_plugin, double_inline=True)


PARSER = _parser()


@lru_cache(maxsize=4096)
def mathml(latex: str, displayed: bool) -> str:
    try:
        text = tex2mathml(latex.replace("−", "-"), as_block=displayed)
    except (MathError, SyntaxError, IndexError, AttributeError, TypeError) as error:
        raise LinmodError(f"the maths ${latex}$ cannot be set: {error}") from error
    text = re.sub(r"\n\s*", "", text).replace("&ApplyFunction;", "&#x2061;")
    return _with_subscripts_beside(text) if "<munderover" in text else text


def _with_subscripts_beside(text: str) -> str:
    """Docutils sets the subscript of an accented symbol right under it, as the limit of a sum."""
    root = fromstring(re.sub(' xmlns="[^"]*"', "", text))
    for node in list(root.iter("munderover")):
        base, below, above = node
        if above.tag == "mo" and (above.get("accent") or above.get("stretchy") == "false"):
            accented = Element("mover", accent="true")
            accented[:] = base, above
            node.tag, node[:] = "msub", [accented, below]
    for node in list(root.iter("msup")):
        if node[0].tag == "msub":
            node.tag, node[:] = "msubsup", [*node[0], node[1]]
    return tostring(root, "unicode", short_empty_elements=False)


@lru_cache(maxsize=4096)
def as_html(text: str, maths: Maths = mathml, inline: bool = False) -> str:
    renderer = _renderer(maths)
    return str(renderer.renderInline(text) if inline else renderer.render(text)).strip()


@cache
def _renderer(maths: Maths) -> MarkdownIt:
    def formula(self: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
        return maths(tokens[index].content.strip(), tokens[index].type != "math_inline")

    markdown = _parser()
    for kind in ("math_inline", "math_inline_double", "math_block", "math_block_label"):
        markdown.add_render_rule(kind, formula)
    return markdown


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table of texts, with the first row as its head."""
    head, *body = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in rows)
    return "\n".join([head, "|" + "--:|" * len(rows[0]), *body])


def html_table(rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Iterable[str], start: str, end: str) -> str:
        return f"<tr>{''.join(start + escape(cell) + end for cell in cells)}</tr>"

    head = line(rows[0], '<th scope="col">', "</th>")
    body = "".join(line(row, "<td>", "</td>") for row in rows[1:])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def in_panels(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """A long table cut into panels that stand side by side, as wide as a printed page allows."""
    head, *body = rows
    width = sum(max(map(len, column)) + _GAP for column in zip(*rows, strict=True)) + _GAP
    most = max(1, min((_LINE + _GAP) // width, len(body) // _SHORTEST_PANEL))
    height = max(1, math.ceil(len(body) / most))
    panels = [[head, *body[start : start + height]] for start in range(0, len(body) or 1, height)]
    lines = zip_longest(*panels, fillvalue=[""] * len(head))
    return [[cell for row in line for cell in ["", *row]][1:] for line in lines]
