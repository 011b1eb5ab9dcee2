"""A link to what a build leaves out becomes its own text.

That is a chapter which `_toc.yml` omits or, in an excerpt such as a deck, any place not in it.
"""

from pathlib import PurePosixPath
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join


def setup(app: Sphinx) -> None:
    app.add_config_value("linmodlib_excerpt", False, "")
    app.add_post_transform(UnlinkOmitted)
    app.connect("missing-reference", _own_text, priority=900)
    app.connect("env-get-outdated", _everything_if_chapters_changed)


def link_to_page(origin: str, page: str, anchor: str, *words: nodes.Node) -> pending_xref:
    """What MyST makes of a link in Markdown. With no words it shows the page's title."""
    link = pending_xref("", nodes.inline("", "", *words), reftype="myst", refdomain="doc")
    link.attributes.update(refdoc=origin, reftarget=page, reftargetid=anchor or None)
    link["refexplicit"] = bool(words)
    return link


class UnlinkOmitted(SphinxPostTransform):
    # MyST has by now resolved the anchors of this page. Next it and Sphinx resolve links, and warn.
    default_priority = 7

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(pending_xref)):
            page, is_myst = self._page(link), link["reftype"] == "myst"
            is_whole_page = link.get("refdomain") == "doc" and not link.get("reftargetid")
            if self.config.linmodlib_excerpt and is_myst and not is_whole_page:
                _unlink(link, link.get("reftargetid") or link["reftarget"])
            elif page is not None and page not in self.env.all_docs:
                _unlink(link, PurePosixPath(page).name.replace("_", " "))
            elif page is not None and is_myst and link["refdomain"] is None:
                # The page is there under its other suffix.
                link.attributes.update(refdomain="doc", reftarget=page, reftargetid=None)

    def _page(self, link: pending_xref) -> str | None:
        """The page that a link leads to, or None if it leads to something else."""
        target, origin = str(link["reftarget"]), link.get("refdoc", self.env.docname)
        if link["reftype"] == "doc":
            return docname_join(origin, target)
        if link["reftype"] != "myst":
            return None
        if link["refdomain"] == "doc":
            return target
        stem, _, suffix = target.partition("#")[0].rpartition(".")
        return docname_join(origin, stem) if suffix in ("ipynb", "md") else None


def _unlink(link: pending_xref, name: str) -> None:
    link.replace_self(link[0].children if link.astext() else nodes.Text(name))


def _own_text(
    app: Sphinx, env: BuildEnvironment, link: nodes.Element, text: nodes.Element
) -> nodes.Element | None:
    is_left_out = app.config.linmodlib_excerpt and link.get("refdomain") != "cite"
    return nodes.inline("", text.astext()) if is_left_out else None


def _everything_if_chapters_changed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> set[str]:
    """Any page may link to a chapter that has just come or gone."""
    return env.found_docs - added if added or removed else set()
