"""The Sphinx extension that writes the decks. Their look is set in assets/slides."""

from html import escape
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from docutils import nodes
from myst_nb.core.render import base_render_priority
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.writers.html5 import HTML5Translator

from linmodlib.course.render.citations import cited_works

_SPACE = nodes.Text(" ")
_WANTED = ("reveal.css", "pygments.css", "slides.css", "fit.js", "slider.js", "book.js", "mathjax")


class DeckTranslator(HTML5Translator):
    """Writes the page's opening and each second-level section as slides, side by side.

    sphinx-revealjs's own writer colours no code, and starts a slide inside any directive
    that wraps its content in a section.
    """

    def visit_section(self, node: nodes.Element) -> None:
        self.section_level += 1
        if isinstance(node.parent, nodes.document):
            self.body.append('<section class="opening mathjax_ignore"><div class="sheet">\n')
            self.body.append(self._logo())
        elif isinstance(node.parent.parent, nodes.document):
            self.body.append(f"</div>{self._link_to_chapter()}</section>\n")
            self.body.append('<section class="mathjax_ignore"><div class="sheet">')

    def depart_section(self, node: nodes.Element) -> None:
        self.section_level -= 1
        if isinstance(node.parent, nodes.document):
            self.body.append(f"</div>{self._link_to_chapter()}</section>\n")

    def _from_root(self, address: str) -> str:
        page = self.builder.current_docname
        return escape("../" * page.count("/") + quote(address))

    def _logo(self) -> str:
        logo = self.config.html_logo
        if not logo or "://" in logo:  # a deck must work offline
            return ""
        address = self._from_root(f"_static/{PurePath(logo).name}")
        return f'<img class="logo" alt="" src="{address}">'

    def _link_to_chapter(self) -> str:
        site, page = self.config.linmodlib_site, self.builder.current_docname
        if not site:
            return ""
        name, words = ("index", "course") if page == self.config.root_doc else (page, "chapter")
        address = self._from_root(f"{site}/{name}.html")
        return f'<a class="to-chapter" href="{address}">Back to the {words}</a>'

    def visit_raw(self, node: nodes.raw) -> None:
        """Thebe's settings would come after the last slide, which reveal.js must find last."""
        if isinstance(node.parent, nodes.document):
            raise nodes.SkipNode
        super().visit_raw(node)


class NotesOnTheirSlides(SphinxPostTransform):
    """Put footnotes, and the works that are cited, at the foot of each slide that needs them."""

    default_priority = 4  # while citations still have their keys

    def run(self, **kwargs: Any) -> None:
        footnotes = {note["ids"][0]: note for note in self.document.findall(nodes.footnote)}
        for note in footnotes.values():
            note.parent.remove(note)
        for slide in list(self.document.findall(nodes.section))[::-1]:
            notes: dict[str, list[nodes.Node]] = {}
            for mark in list(slide.findall(nodes.footnote_reference)):
                if mark.get("refid") in footnotes:
                    _label, *blocks = footnotes[mark["refid"]].children
                    parts = (part for block in blocks for part in [*block.children, _SPACE])
                    notes[mark.astext()] = [_raised(mark), _SPACE, *parts]
                mark.replace_self(_raised(mark))
            if not isinstance(slide.parent, nodes.document):
                for link in slide.findall(pending_xref):
                    notes |= {work: [nodes.Text(work)] for work in cited_works(link, self.env)}
            for parts_of_note in notes.values():
                copies = (part.deepcopy() for part in parts_of_note)
                slide += nodes.paragraph("", "", *copies, classes=["note"])


def _raised(mark: nodes.Element) -> nodes.superscript:
    return nodes.superscript("", mark.astext())


def _show_outputs_as_on_the_site(app: Sphinx, config: Config) -> None:
    ranks = base_render_priority()["html"].items()
    config.nb_mime_priority_overrides = [("revealjs", kind, rank) for kind, rank in ranks]


def _drop_site_assets(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """Leave out reveal.js's stock theme, and what other extensions add for the site."""
    for kind in ("css_files", "script_files"):
        assets = [asset for asset in context[kind] if not isinstance(asset, str)]
        context[kind] = [
            asset
            for asset in assets
            if any(word in f"{asset.filename}{asset.attributes}".lower() for word in _WANTED)
        ]
    for script in context["script_files"]:
        if "book.js" in str(script.filename):
            script.attributes["defer"] = "defer"  # it looks for the sliders as it loads


def setup(app: Sphinx) -> None:
    app.add_config_value("linmodlib_site", "", "html")
    app.add_post_transform(NotesOnTheirSlides)
    app.set_translator("revealjs", DeckTranslator, override=True)
    app.connect("config-inited", _show_outputs_as_on_the_site, priority=100)
    app.connect("html-page-context", _drop_site_assets, priority=800)
