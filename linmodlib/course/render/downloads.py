"""The Sphinx extension that links each page of a published site to its other formats."""

from html import escape
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx

Downloads = dict[str, list[list[str]]]  # for each page, pairs of a text and a path in the site

_ICONS = {"zip": "fas fa-file-zipper", "pdf": "fas fa-file-pdf", "html": "fas fa-display"}


def setup(app: Sphinx) -> None:
    app.add_config_value("linmodlib_downloads", {}, "html")
    app.connect("doctree-resolved", _list_under_the_title)
    app.connect("html-page-context", _fill_the_menu, priority=900)


def _links(app: Sphinx, page: str) -> list[tuple[str, str]]:
    up = "../" * page.count("/")
    return [(text, up + quote(path)) for text, path in app.config.linmodlib_downloads.get(page, [])]


def _list_under_the_title(app: Sphinx, tree: nodes.document, page: str) -> None:
    links = [
        f'<a href="{address}"{_saved_as(address)}>{escape(text)}</a>'
        for text, address in _links(app, page)
    ]
    if links and (title := tree.next_node(nodes.title)):
        row = (
            '<nav class="linmodlib-formats no-search d-print-none" aria-label="Other formats">'
            f"<p>{' · '.join(links)}</p></nav>"
        )
        title.parent.insert(title.parent.index(title) + 1, nodes.raw("", row, format="html"))


def _saved_as(address: str) -> str:
    return " download" if address.endswith(".zip") else ""


def _fill_the_menu(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    """The theme's "PDF" only prints the page, and its notebook comes without the data."""
    buttons = [
        {"type": "link", "url": address, "text": text, "icon": _ICONS[address.rpartition(".")[2]]}
        for text, address in _links(app, page)
    ]
    for menu in context.get("header_buttons", []):
        if app.config.linmodlib_downloads and menu.get("label") == "download-buttons":
            sources = [button for button in menu["buttons"] if button["type"] == "link"]
            menu["buttons"] = [*buttons, *sources]
