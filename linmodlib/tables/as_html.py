"""Blocks as HTML that needs no stylesheet and takes its colours from the page."""

from collections.abc import Sequence
from html import escape

from linmodlib.tables.blocks import Block, Column, visible, with_stars

# The last two classes tell MathJax 2 and 3 that a dollar sign in a level is not mathematics.
_REPORT = '<div class="linmodlib-report tex2jax_ignore mathjax_ignore">'
# A wide table scrolls, and whatever scrolls must be within reach of the keyboard.
_SCROLLER = '<div class="linmodlib-scroll" tabindex="0" style="overflow-x:auto">'
_TABLE = (
    '<table class="linmodlib-table" style="width:auto;margin:0 0 0.5em;border-collapse:collapse;'
    'font-variant-numeric:tabular-nums">'
)
_CAPTION = (
    '<caption style="caption-side:top;text-align:left;color:inherit;padding:0.3em 0;'
    'width:max-content;max-width:min(42em,75vw)">'
)
_STARS = '<span style="display:inline-block;width:1.7em;margin-left:0.3em;text-align:left">'


def as_html(blocks: Sequence[Block]) -> str:
    """Write the blocks as one HTML element."""
    return "\n".join([_REPORT, *map(_block, blocks), "</div>"])


def as_ruled_html(blocks: Sequence[Block]) -> str:
    """Write the blocks for a word processor, which keeps only the styles set on each cell."""
    html = "\n".join([_REPORT, *map(_ruled_block, blocks), "</div>", ""])
    # With entities, the text is right in whatever encoding it is opened.
    return html.encode("ascii", "xmlcharrefreplace").decode()


def _ruled_block(block: Block) -> str:
    lines = [_paragraph(_titled(block.title, block.heading), "linmodlib-text")]
    if block.columns:
        count = len(block.columns[0].cells)
        lines.append('<table style="border-collapse:collapse;margin:6pt 0">')
        for row in range(count + 1):
            sides = ["top"] * (row == 0) + ["bottom"] * (row in (0, count))
            style = ";padding:2pt 6pt" + "".join(f";border-{side}:1px solid" for side in sides)
            style += ";font-weight:normal" * (row > 0)
            lines.append(_row(with_stars(block), row, style=style))
        lines += ["</table>", _notes(block)]
    return "\n".join(filter(None, lines))


def _block(block: Block) -> str:
    caption = _titled(block.title, block.heading)
    if not block.columns:
        return _paragraph(caption, "linmodlib-text")
    count = len(block.columns[0].cells)
    header, *rows = (_row(block.columns, row, block.stars) for row in range(count + 1))
    lines = [
        _SCROLLER + _TABLE,
        f"{_CAPTION}{caption}</caption>" if caption else _unseen_caption(block),
        f"<thead>{header}</thead>",
        "<tbody>",
        *rows,
        "</tbody></table></div>",
        _notes(block),
    ]
    return "\n".join(filter(None, lines))


def _unseen_caption(block: Block) -> str:
    """Name an untitled table for screen readers."""
    first = block.columns[0]
    subject = _text(first.header.lower().removesuffix("s")) if first.is_label else "result"
    style = "padding:0;height:0;overflow:hidden"
    return f'<caption style="{style}">Table with a row for each {subject}</caption>'


def _row(columns: Sequence[Column], row: int, stars: Sequence[str] = (), style: str = "") -> str:
    """Row 0 is the header. Stars get a slot of fixed width, so that the p-values stay aligned."""
    cells = []
    for column in columns:
        text = _text(column.cells[row - 1] if row else column.header)
        scope = "col" if row == 0 else "row" if column.is_label and text else ""
        tag, attribute = ("th", f' scope="{scope}"') if scope else ("td", "")
        if stars and column is columns[-1]:
            text += f"{_STARS}{stars[row - 1] if row else ''}</span>"
        look = f"text-align:{'left' if column.is_label else 'right'};white-space:nowrap{style}"
        cells.append(f'<{tag}{attribute} style="{look}">{text}</{tag}>')
    return f"<tr>{''.join(cells)}</tr>"


def _notes(block: Block) -> str:
    return _paragraph(_titled("", block.notes), "linmodlib-notes", ";font-size:0.9em")


def _titled(title: str, lines: Sequence[str]) -> str:
    strong = [f"<strong>{_text(title)}</strong>"] if title else []
    return "<br>".join([*strong, *map(_text, lines)])


def _paragraph(content: str, kind: str, style: str = "") -> str:
    return content and f'<p class="{kind}" style="margin:0 0 0.7em{style}">{content}</p>'


def _text(text: str) -> str:
    return escape(visible(text), quote=False)
