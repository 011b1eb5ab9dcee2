"""Settings for the pages that are made from the library's docstrings."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext import napoleon
from sphinx.util.docutils import SphinxRole

from linmodlib.course.sphinx.links import link_to_page

# A docstring's last line, which is written to be read in help().
READING = re.compile(r'See "(?P<section>.+)" in (?P<page>[\w/]+)\.ipynb\.')


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.add_role("linmodlib-reading", Reading())
    app.connect("config-inited", _configure)
    app.connect("autodoc-process-docstring", _mark_up)


def _configure(app: Sphinx, config: Config) -> None:
    config.autodoc_typehints = "none"  # students read these signatures, often on a phone
    config.autodoc_member_order = "bysource"
    config.add_module_names = False
    config.toc_object_entries_show_parents = "domain"
    config.default_role = config.default_role or "literal"


def _mark_up(
    app: Sphinx, what: str, name: str, documented: Any, options: Any, lines: list[str]
) -> None:
    # Napoleon would take what comes before a colon in a property's docstring for its type.
    if name.startswith("linmodlib.") and what in ("function", "method"):
        prose = lines.index("Example:") if "Example:" in lines else len(lines)
        lines[:prose] = map(_as_code, lines[:prose])
        marked = napoleon.GoogleDocstring(lines).lines()
        link = r"See :linmodlib-reading:`\g<page>#\g<section>`."
        lines[:] = [READING.sub(link, line) for line in marked if line != ".. rubric:: Example"]


def _as_code(line: str) -> str:
    """Set an option such as "holm" as code, or its quotes would curl and it could not be copied."""
    return re.sub(
        r'(`+).*?\1|"[^" ]+"', lambda found: found[0] if found[1] else f"``{found[0]}``", line
    )


class Reading(SphinxRole):
    """Link to a section and its chapter as Markdown would, so that the chapter may be left out."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page, _, section = self.text.partition("#")
        to_section = link_to_page(self.env.docname, page, section, nodes.Text(section))
        to_page = link_to_page(self.env.docname, page, "")
        for link in (to_section, to_page):
            self.set_source_info(link)
        return [nodes.Text("“"), to_section, nodes.Text("” in "), to_page], []
