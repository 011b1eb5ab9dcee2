"""The Sphinx extension that writes the book's LaTeX. Its look is set in assets/linmodlib.sty."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import texescape
from sphinx.writers.latex import LaTeXTranslator

from linmodlib.course.render.columns import column_types
from linmodlib.course.render.index import AddIndex
from linmodlib.course.render.pictures import ConvertPictures
from linmodlib.course.render.printed_html import PrintHtml
from linmodlib.course.sphinx.anchors import CAPTION

_ELEMENTS = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "oneside,openany",
    "babel": r"\usepackage[british]{babel}",
    "fontpkg": "",
    "fncychap": "",
    "geometry": r"\usepackage{geometry}",
    "fvset": r"\fvset{fontsize=\codesize}",
    "maketitle": r"\coursetitlepage",
    "makeindex": "",
    "printindex": "",
}
_ONE_CHAPTER = {"maketitle": r"\courseonechapter", "tableofcontents": ""}
_BOXES = ("in-r", "important", "warning", "tip", "first-reading", "lecture-break")
_TAG = re.compile(r"\\tag\*?\s*\{[^{}]*\}")
# Greek, symbols and letters with added accents, which the text font lacks or sets badly.
_RARE = re.compile(r"(?:\w[\u0300-\u036f]+|[\u0180-\u1fff\u2032-\u20ab\u2100-\u2c7f])+")
_UNBROKEN_LINES = 12  # a block of code no longer than this stays on one page
_LONG_TABLE = 30  # rows; Sphinx lets a longer table break across pages
_TEXT_MODE = re.compile(r"\\par\b|\\begin\{(tabular|table|longtable)")


def _mark_rare(latex: str) -> str:
    return _RARE.sub(r"\\rareletters{\g<0>}", latex)


class BookTranslator(LaTeXTranslator):
    def astext(self) -> str:
        """Jupyter Book passes the title and author on unescaped."""
        self.elements["title"] = self.encode(self.config.html_title)
        self.elements["author"] = self.encode(self.config.author)
        return super().astext()

    def encode(self, text: str) -> str:
        return _mark_rare(super().encode(text))

    def visit_start_of_file(self, node: nodes.Element) -> None:
        name = node["docname"]
        if name in self.config.linmodlib_parts:
            self.body.append(f"\n\\part{{{self.encode(self.config.linmodlib_parts[name])}}}")
        depth = -2 if name == self.config.linmodlib_preface else 1
        self.body.append(f"\n% page: {name}\n\\setcounter{{secnumdepth}}{{{depth}}}\n")
        self.body.append(f"\\coursechapterstart{{{name.encode().hex()}}}\n")
        super().visit_start_of_file(node)

    def depart_start_of_file(self, node: nodes.Element) -> None:
        self.body.append("\n\\coursechapterend\n")
        super().depart_start_of_file(node)

    def visit_table(self, node: nodes.Element) -> None:
        is_long = len(list(node.findall(nodes.row))) > _LONG_TABLE or "longtable" in node["classes"]
        self.next_table_colspec = self.next_table_colspec or column_types(node, is_long)
        super().visit_table(node)

    def visit_literal_block(self, node: nodes.Element) -> None:
        lines = node.astext().rstrip().count("\n") + 1
        if not (self.table or self.no_latex_floats or self.in_footnote):
            self.body.append(f"\n\\coursecodespace{{{lines if lines <= _UNBROKEN_LINES else 4}}}")
        super().visit_literal_block(node)

    def visit_admonition(self, node: nodes.Element) -> None:
        kind = next((name for name in _BOXES if name in node["classes"]), "note")
        text = node.astext()
        is_long = len(text) > 1000 or text.count("\n") > 25 or list(node.findall(nodes.image))
        self.body.append(f"\n\\begin{{coursebox}}[{'long' if is_long else ''}]{{{kind}}}")
        self.no_latex_floats += 1

    def depart_admonition(self, node: nodes.Element) -> None:
        self.body.append("\\end{coursebox}\n")
        self.no_latex_floats -= 1

    def visit_image(self, node: nodes.Element) -> None:
        if "cell_output" not in node.parent.get("classes", []) and "drawn" not in node["classes"]:
            return super().visit_image(node)
        self.body.append("\n\\begin{coursefigure}")
        super().visit_image(node)
        self.body.append("\\end{coursefigure}\n")

    def visit_container(self, node: nodes.Element) -> None:
        if self._floats(node):
            self.body.append("\n\\begin{coursefloat}")
        super().visit_container(node)

    def depart_container(self, node: nodes.Element) -> None:
        super().depart_container(node)
        if self._floats(node):
            self.body.append("\\end{coursefloat}\n")

    def _floats(self, node: nodes.Element) -> bool:
        """A numbered figure may wait for the next page, so that the text can fill this one."""
        return "captioned" in node["classes"] and not (self.no_latex_floats or self.table)

    def visit_paragraph(self, node: nodes.Element) -> None:
        if CAPTION in node["classes"]:
            self.body.append("\n\\begin{coursecaption}")
        super().visit_paragraph(node)

    def depart_paragraph(self, node: nodes.Element) -> None:
        super().depart_paragraph(node)
        if CAPTION in node["classes"]:
            self.body.append("\\end{coursecaption}\n")

    def visit_inline(self, node: nodes.Element) -> None:
        if "anchor" in node:  # an id in HTML
            self.body.append(self.hypertarget(node["anchor"]))
        super().visit_inline(node)

    def visit_target(self, node: nodes.Element) -> None:
        """Sphinx would end the paragraph at an equation's anchor, and so leave an empty line."""
        following = node.next_node(descend=False, siblings=True)
        if not isinstance(following, nodes.math_block) or following.get("label"):
            return super().visit_target(node)
        names = [*node["ids"], *([node["refid"]] if "refid" in node else [])]
        self.body += [*map(self.hypertarget, names), "%\n"]
        raise nodes.SkipNode

    def visit_math(self, node: nodes.Element) -> None:
        """A heading is also a bookmark, where only plain text may stand."""
        if not self.in_title:
            return super().visit_math(node)
        plain = re.sub(r"[^\w =+,()-]|_", "", node.astext())
        self.body.append(rf"\texorpdfstring{{\protect\({node.astext()}\protect\)}}{{{plain}}}")
        raise nodes.SkipNode

    def visit_math_block(self, node: nodes.Element) -> None:
        """Set a cell's table as text, and shrink a formula that is wider than the page."""
        latex = node.astext().strip()
        lines = re.sub(r"\n\s*\n", "\n", latex)
        if "text_latex" in node["classes"] and _TEXT_MODE.search(latex):
            self.body.append(
                f"\n\\begin{{coursetable}}\n{_mark_rare(latex)}\n\\end{{coursetable}}\n"
            )
        elif re.match(r"\\begin\{(align|equation|gather|multline|eqnarray)\*?\}", latex):
            self.body.append(f"\n{latex}\n")
        elif node.get("label") or node.get("nowrap"):
            super().visit_math_block(node)
        elif len(tags := _TAG.findall(lines)) == 1:
            self.body.append(f"\\coursedisplay[{tags[0]}]{{{_TAG.sub('', lines).strip()}\n}}\n")
        elif r"\tag" in latex:  # LaTeX allows it only in the outermost environment
            self.body.append(f"\\begin{{align*}}{lines}\n\\end{{align*}}\n")
        else:
            # No blank line: the formula belongs to the sentence before it, and to its page.
            self.body.append(f"\\coursedisplay{{{lines}\n}}\n")
        raise nodes.SkipNode


class JoinCaptions(SphinxPostTransform):
    """Put each caption, its picture and the anchor that links lead to in one unbreakable box."""

    default_priority = 400

    def run(self, **kwargs: Any) -> None:
        for caption in list(self.document.findall(nodes.paragraph)):
            above = caption.previous_sibling() if CAPTION in caption["classes"] else None
            if not isinstance(above, nodes.Element) or not above.next_node(nodes.image):
                continue
            *_, picture = above.findall(nodes.image)
            is_drawn = "cell_output" in picture.parent["classes"]
            picture["classes"] += ["drawn"] if is_drawn else []
            figure = picture if is_drawn else above
            anchor = above.previous_sibling()
            anchors = [anchor] if isinstance(anchor, nodes.target) else []
            box = nodes.container(classes=["captioned"])
            figure.parent.replace(figure, box)
            for moved in [*anchors, caption]:
                moved.parent.remove(moved)
            box += [*anchors, figure, caption]


def _configure(app: Sphinx, config: Config) -> None:
    """Our look, under whatever `latex_elements` the course sets itself."""
    own = config.latex_elements
    edition = texescape.escape(config.linmodlib_edition)
    preamble = rf"\usepackage{{linmodlib}}\def\courseedition{{{edition}}}"
    ours = _ELEMENTS | (_ONE_CHAPTER if config.linmodlib_excerpt else {})
    config.latex_elements = {**ours, **own, "preamble": preamble + own.get("preamble", "")}
    # SVG comes after the other pictures, and HTML is the last resort.
    ranks = [("latex", "image/svg+xml", 35), ("latex", "text/html", 70)]
    config.nb_mime_priority_overrides = [*ranks, *config.nb_mime_priority_overrides]
    config.latex_domain_indices = False
    config.latex_use_xindy = False
    config.latex_table_style = ["booktabs"]
    config.latex_show_urls = "footnote"


def setup(app: Sphinx) -> None:
    app.add_config_value("linmodlib_parts", {}, "")
    app.add_config_value("linmodlib_preface", "", "")
    app.add_config_value("linmodlib_edition", "", "")
    app.add_transform(PrintHtml)
    for transform in (AddIndex, ConvertPictures, JoinCaptions):
        app.add_post_transform(transform)
    app.set_translator("latex", BookTranslator, override=True)
    app.connect("config-inited", _configure, priority=100)
