"""The one reading of Markdown, by the parser that Jupyter Book uses.

`parse` lists a text's parts with their places in it, so that a caller can look at them, or
`rewrite` some and leave every other character as the author typed it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from html import unescape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

# Jupyter Book's own, and two that JupyterLab has: \begin{align} without dollars, and <img>.
SYNTAX = ("colon_fence", "dollarmath", "linkify", "substitution", "tasklist")
SYNTAX_OF_JUPYTERLAB = ("amsmath", "html_image")

_KINDS = {
    "heading": ("heading_open",),
    "paragraph": ("paragraph_open",),
    "list": ("bullet_list_open", "ordered_list_open"),
    "item": ("list_item_open",),
    "quote": ("blockquote_open",),
    "table": ("table_open",),
    "rule": ("hr", "myst_block_break"),
    "label": ("myst_target",),
    "comment": ("myst_line_comment",),
    "code": ("code_block", "fence"),
    "directive": ("colon_fence",),
    "maths": ("math_block", "math_block_label", "amsmath", "math_inline", "math_inline_double"),
    "html": ("html_block", "html_inline"),
    "literal": ("code_inline",),
    "role": ("myst_role",),
    "link": ("link_open",),
    "image": ("image",),
    "definition": ("definition",),
    "footnote": ("footnote_reference_open",),
    "footnote_mark": ("footnote_ref",),
    "substitution": ("substitution_block", "substitution_inline"),
}
_KIND_OF = {token: kind for kind, tokens in _KINDS.items() for token in tokens}
# The directives whose content is not Markdown.
_VERBATIM = {"code", "code-block", "code-cell", "sourcecode", "literalinclude", "raw", "raw-cell"}
_VERBATIM |= {"eval-rst", "math", "mermaid", "graphviz", "toctree", "bibliography"}
_OPTIONS = re.compile(r"---+\n.*?^---+ *$\n?|\s*(?:^ *:[\w-]+:[^\n]*\n?)+", re.DOTALL | re.M)
_ADDRESS = re.compile(
    r"""\s(?P<name>src|href|poster|data)\s*=\s*(["']?)(?P<value>(?<=["']).*?(?=\2)|[^\s>]+)""", re.I
)
_TAG = re.compile(r"""<!--.*?-->|<([a-z]\w*)(?:"[^"]*"|'[^']*'|[^<>"'])*>""", re.I | re.DOTALL)

Span = tuple[int, int]


@dataclass(frozen=True)
class Part:
    """A block or an inline element, at `source[start:end]`. A block takes up whole lines.

    Its kind is a key of `_KINDS`, or "address" for the `src` or `href` of an HTML tag.
    """

    kind: str
    start: int
    end: int
    depth: int = 0  # 0 for a block that lies in no other
    text: str = ""  # a heading's title, a link's label, or the content of anything else
    name: str = ""  # of a directive, role, footnote or HTML tag; the language of code
    target: str = ""  # where a link, image or address leads; a directive's argument
    target_span: Span | None = None  # where that is written, if in this part
    level: int = 0  # of a heading
    marks: str = ""  # the characters that open it, such as ``` or $$
    closed: bool = True  # False for a fence that runs to the end of its surroundings
    options: dict[str, str] = field(default_factory=dict)  # of a directive


@lru_cache(maxsize=8192)
def parse(source: str) -> tuple[Part, ...]:
    """Every part of a cell's Markdown in order, each before those inside it, in directives too."""
    return tuple(_blocks(source, range(len(source) + 1), 0))


def find(source: str, *kinds: str) -> list[Part]:
    return [part for part in parse(source) if part.kind in kinds]


def is_verbatim(part: Part) -> bool:
    """Whether a part holds code or maths, in which no Markdown counts."""
    verbatim_directive = part.kind == "directive" and part.name in _VERBATIM
    return verbatim_directive or part.kind in ("code", "literal", "maths")


def rewrite(source: str, changes: Iterable[tuple[Span, str]]) -> str:
    """The source with these spans replaced. A span inside one that is replaced is passed over."""
    kept, position = [], 0
    for (start, end), new in sorted(changes, key=lambda change: (change[0][0], -change[0][1])):
        if start >= position:
            kept += [source[position:start], new]
        position = max(position, end)
    return "".join(kept) + source[position:]


def html_addresses(html: str) -> Iterator[Part]:
    """The `src` and `href` values in a piece of HTML."""
    for tag in _TAG.finditer(html):
        for found in _ADDRESS.finditer(html, *tag.span()) if tag[1] else ():
            span, target = found.span("value"), unquote(unescape(found["value"]))
            yield Part("address", *span, name=tag[1].lower(), target=target, target_span=span)


def _blocks(text: str, places: Sequence[int], depth: int) -> Iterator[Part]:
    """`places` gives the position in the whole source of each character, and of the end."""
    starts = [0, *(ending.end() for ending in re.finditer(r"\r\n?|\n", text)), len(text)]
    tokens = _parser().parse(text + "\n")
    cursor = 0
    for number, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = (starts[min(line, len(starts) - 1)] for line in token.map)
        end = start + len(text[start:end].rstrip())
        if token.type == "inline":  # the cells of a table's row share their line
            inner = _align(token.content, text, max(start, cursor))
            cursor = inner[-1]
            yield from _inlines(token, [places[at] for at in inner], depth + token.level)
        elif kind := _KIND_OF.get(token.type):
            part = _part(kind, token, places[start], places[end], depth + token.level)
            if token.type in ("fence", "colon_fence"):
                inner = _align(token.content, text, starts[token.map[0] + 1])
                yield from _fenced(part, token, [places[at] for at in inner])
            elif kind == "heading":
                yield replace(part, text=tokens[number + 1].content, level=int(token.tag[1]))
            elif kind == "definition":
                left, right = _destination(text, text.index("]:", start) + 2)
                target = unquote(token.meta["url"])
                yield replace(part, target=target, target_span=(places[left], places[right]))
            else:
                yield part
                if kind == "html":
                    yield from _moved(html_addresses(text[start:end]), places[start:], part.depth)


def _part(kind: str, token: Token, start: int, end: int, depth: int) -> Part:
    name = token.meta.get("name") or token.meta.get("label") or ""
    return Part(kind, start, end, depth, token.content, name, marks=token.markup)


def _fenced(part: Part, token: Token, places: Sequence[int]) -> Iterator[Part]:
    assert token.map
    lines = token.content.count("\n")
    part = replace(part, closed=token.map[1] - token.map[0] > lines + 1)
    word, argument, *_ = [*token.info.split(maxsplit=1), "", ""]
    if word.startswith("{") and word.endswith("}"):
        word = word[1:-1].lower()
    elif part.kind == "code":
        yield replace(part, name=word)
        return
    else:
        word, argument = "div", token.info
    block = _OPTIONS.match(token.content)
    skipped = block.end() if block else 0
    _, *pairs = re.split(r"(?m)^ *:?([\w-]+):(?=\s|$)", token.content[:skipped].strip("-\n "))
    options = {key: value.strip() for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
    body = token.content[skipped:]
    yield replace(
        part, kind="directive", name=word, target=argument.strip(), text=body, options=options
    )
    if word not in _VERBATIM:
        yield from _blocks(body, places[skipped:], part.depth + 1)


def _inlines(inline: Token, places: Sequence[int], depth: int) -> Iterator[Part]:
    text = inline.content
    for token in inline.children or []:
        if "span" not in token.meta or not (kind := _KIND_OF.get(token.type)):
            continue
        start, end = token.meta["span"]
        part = _part(kind, token, places[start], places[end - 1] + 1, depth)
        if kind in ("link", "image"):
            part = replace(part, target=unquote(str(token.attrs.get("href", token.attrGet("src")))))
        if label_end := token.meta.get("label_end"):
            part = replace(part, text=text[text.index("[", start) + 1 : label_end])
            if text[label_end + 1 : end].startswith("("):
                left, right = _destination(text, label_end + 2)
                part = replace(part, target_span=(places[left], places[right]))
        yield part
        if kind == "html":
            yield from _moved(html_addresses(token.content), places[start:], depth)


def _moved(addresses: Iterable[Part], places: Sequence[int], depth: int) -> Iterator[Part]:
    for part in addresses:
        start, end = places[part.start], places[part.end]
        yield replace(part, start=start, end=end, target_span=(start, end), depth=depth + 1)


def _destination(text: str, start: int) -> Span:
    start = len(text) - len(text[start:].lstrip())
    found = _parser().helpers.parseLinkDestination(text, start, len(text))
    return start, found.pos if found.ok else start


def _align(content: str, text: str, start: int) -> Sequence[int]:
    """Where each character of a block's content lies, the parser having dropped `>` and indents."""
    if text.startswith(content, start):  # it dropped nothing, as is usual
        return range(start, start + len(content) + 1)
    places, position = [], start
    for character in content:
        if character.isspace():  # the parser may have made it, from a tab
            places.append(position)
            position += text.startswith(character, position)
        else:
            position = max(position, text.find(character, position))
            places.append(position)
            position = min(position + 1, len(text))
    return [*places, position]


@cache
def _parser() -> MarkdownIt:
    extensions = {*SYNTAX, *SYNTAX_OF_JUPYTERLAB} - {"linkify", "tasklist"}  # they rewrite tokens
    config = MdParserConfig(enable_extensions=extensions, dmath_double_inline=True)
    parser: MarkdownIt = create_md_parser(config, RendererHTML).disable("front_matter")
    parser.options["inline_definitions"] = True
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name != "text":
            rules.at(name, _noting_places(name, rule))
    return parser


def _noting_places(name: str, rule: Any) -> Any:
    """markdown-it records the lines of a block, but not where an inline element lies."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if token := next((new for new in state.tokens[count:] if new.type != "text"), None):
            token.meta["span"] = start, state.pos
            if name in ("link", "image"):
                bracket = start + (name == "image")
                token.meta["label_end"] = state.md.helpers.parseLinkLabel(state, bracket)
        return True

    return noting
