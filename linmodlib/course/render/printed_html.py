"""Turn a page's HTML into the nodes that LaTeX can set, and warn of what paper cannot show."""

import re
from base64 import b64encode
from collections.abc import Callable
from html import escape
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup, NavigableString, Tag
from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util import docname_join, logging

from linmodlib.course.render.html_tables import span
from linmodlib.course.render.raw_latex import latex
from linmodlib.course.sphinx.links import link_to_page
from linmodlib.course.sphinx.raw_html import is_html

Nodes = list[nodes.Node]

_INLINE: dict[str, Callable[..., nodes.Element]] = {
    **dict.fromkeys(("b", "strong", "mark"), nodes.strong),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var", "u", "ins"), nodes.emphasis),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), nodes.literal),
    "sup": nodes.superscript,
    "sub": nodes.subscript,
}
_BLOCKS = {"p", "div", "center", "section", "article", "aside", "header", "footer", "figure"}
_BLOCKS |= {"figcaption", "caption", "address", "dl", "dt", "dd", "li", "summary"}
_UNSEEN = {"style", "head", "template", "colgroup", "source", "track", "param"}
_UNPRINTABLE = {"iframe", "video", "audio", "object", "embed", "canvas", "script", "math"}
_UNPRINTABLE |= {"input", "select", "textarea", "button"}
_ALERTS = {"alert-warning": "warning", "alert-danger": "warning", "alert-success": "tip"}
_HELD = "linmodlib-node"  # stands in the HTML for a node that Markdown has already made
_SVG = re.compile(r"<svg\b.*?</svg>", re.DOTALL | re.IGNORECASE)


class PrintHtml(SphinxTransform):
    """Tags open and close in different nodes, so all the children of a node are read together."""

    default_priority = 205  # before Sphinx collects the pictures

    def apply(self, **kwargs: Any) -> None:
        parents = {id(raw.parent): raw.parent for raw in self.document.findall(is_html)}
        for parent in reversed(parents.values()):
            is_text = isinstance(parent, nodes.TextElement)
            children: Nodes = []
            # A tag that is left open must not swallow a section.
            for is_section, run in groupby(parent.children, lambda x: isinstance(x, nodes.section)):
                siblings = list(run)
                made = siblings if is_section else _Converter(siblings, self.env.docname).run()
                children += made if is_text else _paragraphs(made)
            if isinstance(parent, nodes.paragraph) and any(map(_is_block, children)):
                parent.replace_self(nodes.container("", *_paragraphs(children)))
            else:
                parent[:] = children
            if isinstance(parent, nodes.title):  # no label may stand inside a heading
                anchors = (part for part in parent.findall(nodes.inline) if "anchor" in part)
                parent.parent["ids"] += [part.attributes.pop("anchor") for part in anchors]


class _Converter:
    def __init__(self, siblings: Nodes, page: str) -> None:
        self.siblings, self.page = siblings, page

    def run(self) -> Nodes:
        html = "".join(
            node.astext() if is_html(node) else f'<{_HELD} n="{number}"></{_HELD}>'
            for number, node in enumerate(self.siblings)
        )
        return self._children(BeautifulSoup(f"<body>{_SVG.sub(self._as_picture, html)}", "lxml"))

    def _as_picture(self, found: re.Match[str]) -> str:
        """An HTML parser would spoil a drawing, by putting its names in lower case."""
        held = rf'<{_HELD} n="(\d+)"></{_HELD}>'
        svg = re.sub(held, lambda x: escape(self.siblings[int(x[1])].astext()), found[0])
        return f'<img src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'

    def _children(self, tag: Tag) -> Nodes:
        made: Nodes = []
        for child in tag.children:
            if isinstance(child, Tag):
                name = child.get("id") or (child.name == "a" and child.get("name"))
                made += [nodes.inline(anchor=str(name))] if name else []
                made += self._tag(child)
            elif type(child) is NavigableString:  # its subclasses are comments and the like
                made.append(nodes.Text(re.sub(r"[ \t\r\n]+", " ", child)))
        return made

    def _tag(self, tag: Tag) -> Nodes:
        name, style = tag.name, _style(tag)
        if name == _HELD:
            return [self.siblings[int(str(tag["n"]))]]
        if name in _UNSEEN or tag.has_attr("hidden") or style.get("display") == "none":
            return []
        if name in _UNPRINTABLE:
            message = f"The PDF leaves out the HTML element <{name}>."
            logging.getLogger(__name__).warning(message, location=(self.page, None))
            return [self.siblings[int(str(held["n"]))] for held in tag.select(_HELD)]
        if name == "img":
            return [_image(tag)]
        if name == "br":
            return [latex(r"\coursenewline{}")]
        if name == "hr":
            return [nodes.paragraph("", "", latex(r"\noindent\hrulefill"))]
        if name == "pre" and not tag.find(_HELD):
            return [nodes.literal_block(tag.text, tag.text.strip("\n"), language="text")]
        if name == "table":
            return self._table(tag)
        if name in ("ul", "ol"):
            return self._list(tag)
        return self._around(tag, self._children(tag))

    def _around(self, tag: Tag, inner: Nodes) -> Nodes:
        """A tag that only gives its content a look. One that we do not know leaves it as it is."""
        name, is_text = tag.name, not any(map(_is_block, inner))
        if is_text and name in _INLINE:
            return [_INLINE[name]("", "", *inner)]
        if is_text and name in ("s", "del", "strike"):
            return [latex(r"\coursestruck{"), *inner, latex("}")]
        if is_text and name == "q":
            return [nodes.Text("“"), *inner, nodes.Text("”")]
        if is_text and name == "a" and tag.get("href"):
            return [self._link(str(tag["href"]), inner)]
        if is_text and (name in ("summary", "dt") or re.fullmatch(r"h\d", name)):
            return [nodes.paragraph("", "", nodes.strong("", "", *inner))]
        if name == "blockquote":
            return [nodes.block_quote("", *_paragraphs(inner))]
        if kind := _box(tag):
            return [nodes.admonition("", nodes.title(), *_paragraphs(inner), classes=[kind])]
        if name == "center" or (name in _BLOCKS and _alignment(tag) == "center"):
            return [nodes.container("", *_paragraphs(inner), classes=["centred"])]
        return _paragraphs(inner) if name in _BLOCKS else inner

    def _link(self, address: str, inner: Nodes) -> nodes.Element:
        if re.match(r"[a-zA-Z][\w+.-]*:", address):
            return nodes.reference("", "", *inner, refuri=address)
        path, _, anchor = unquote(address).partition("#")
        if path.endswith(".html"):  # as staging has written a link to a page
            page = docname_join(self.page, path.removesuffix(".html"))
            return link_to_page(self.page, page, anchor, *inner)
        if address.startswith("#") and address[1:]:
            return nodes.reference("", "", *inner, refuri=unquote(address), id_link=True)
        return nodes.inline("", "", *inner)

    def _list(self, tag: Tag) -> Nodes:
        items: list[nodes.Element] = []
        for child in tag.find_all(recursive=False):
            if child.name == "li" or not items:
                items.append(nodes.list_item())
            items[-1] += _paragraphs(self._tag(child))
        if tag.name == "ul":
            return [nodes.bullet_list("", *items)] if items else []
        numbered = nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".")
        numbered["start"] = span(tag, "start")
        return [numbered] if items else []

    def _table(self, tag: Tag) -> Nodes:
        def own(name: str) -> list[Tag]:
            return [found for found in tag.find_all(name) if found.find_parent("table") is tag]

        rows = [cells for row in own("tr") if (cells := row(["th", "td"], recursive=False))]
        if not rows:
            return _paragraphs(self._children(tag))
        made, taken = [nodes.row() for _ in rows], [0] * len(rows)
        for number, cells in enumerate(rows):
            for cell in cells:
                wide, tall = span(cell, "colspan"), min(span(cell, "rowspan"), len(rows) - number)
                entry = nodes.entry("", *_paragraphs(self._children(cell)))
                entry.attributes |= {"morecols": wide - 1, "morerows": tall - 1}
                made[number] += entry
                taken[number : number + tall] = [n + wide for n in taken[number : number + tall]]
        for row, filled in zip(made, taken, strict=True):
            row += [nodes.entry() for _ in range(max(taken) - filled)]
        is_heading = [all(cell.name == "th" for cell in cells) for cells in rows]
        head = is_heading.index(False) if False in is_heading else 0
        group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in range(max(taken))))
        group["cols"] = max(taken)
        group += [nodes.thead("", *made[:head])] if head else []
        group += nodes.tbody("", *made[head:])
        captions = [part for caption in own("caption") for part in self._tag(caption)]
        return [*captions, nodes.table("", group)]


def _is_block(node: nodes.Node) -> bool:
    return not isinstance(node, nodes.Text | nodes.Inline)


def _paragraphs(parts: Nodes) -> Nodes:
    """The same, with each run of text made a paragraph. What stood alone as a block still does."""
    made: Nodes = []
    paragraph = None
    for part in parts:
        stood_alone = part.parent is not None and not isinstance(part.parent, nodes.TextElement)
        if _is_block(part) or (stood_alone and not isinstance(part, nodes.math)):
            made.append(part)
            paragraph = None
        elif paragraph is not None:
            paragraph += part
        elif isinstance(part, nodes.Element) or part.astext().strip():
            made.append(paragraph := nodes.paragraph("", "", part))
    return made


def _style(tag: Tag) -> dict[str, str]:
    rules = (rule.partition(":") for rule in str(tag.get("style", "")).lower().split(";"))
    return {name.strip(): value.strip() for name, _, value in rules}


def _alignment(tag: Tag) -> str:
    return _style(tag).get("text-align") or str(tag.get("align", "")).lower()


def _box(tag: Tag) -> str:
    """The kind of box that a block is drawn as, or "" if it is none."""
    classes = tag.get_attribute_list("class")
    is_framed = any(name.startswith(("border", "background")) for name in _style(tag))
    is_box = is_framed or bool({"alert", "admonition"} & set(classes))
    if tag.name != "details" and not (is_box and tag.name in _BLOCKS):
        return ""
    return next((kind for name, kind in _ALERTS.items() if name in classes), "note")


def _image(tag: Tag) -> nodes.image:
    image = nodes.image(uri=unquote(str(tag.get("src", ""))), alt=str(tag.get("alt", "")))
    for side in ("width", "height"):
        size = _style(tag).get(side) or str(tag.get(side, ""))
        if re.fullmatch(r"\d+(\.\d+)?(px|%|cm|mm|in|pt|em)?", size):
            image[side] = size
    return image
