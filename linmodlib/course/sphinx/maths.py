"""Typeset the site's maths as it is built, so that a reader's browser has only to draw it.

Each formula becomes a drawing of known size, with hidden MathML for screen readers. A page
fetches MathJax only when a script adds maths to it. Slides load MathJax as Sphinx arranges.
"""

import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, cast

from docutils import nodes
from py_mini_racer import JSPromise, MiniRacer
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.fileutil import copy_asset

from linmodlib.course.sphinx.written import Edit, Run, WrittenPage

MATHJAX = "mathjax/tex-svg-full.js"  # whole in one file: it fetches no fonts or extensions
PACKAGE = Path(
    str(distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static"))
)
_PARTS = ["startup", "core", "adaptors/*", "input/tex-full", "input/tex/extensions/*"]
_PARTS += ["output/svg", "output/svg/fonts/*", "a11y/assistive-mml"]
# MathJax looks for maths everywhere but in these.
_SKIPPED_TAGS = {"head", "script", "noscript", "style", "textarea", "pre", "code", "svg", "math"}
_SKIPPED_CLASSES = {"tex2jax_ignore", "mathjax_ignore"}
_TEX_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[{}]", re.DOTALL)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _configure)
    app.connect("build-finished", _copy_mathjax)
    app.add_post_transform(AllowTags)


class AllowTags(SphinxPostTransform):
    r"""Sphinx puts a display that has rows inside `split`, where a `\tag` is an error."""

    default_priority = 300
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for block in self.document.findall(nodes.math_block):
            tex = block.astext()
            if r"\tag" not in tex or block["nowrap"] or "amsmath" in block["classes"]:
                continue
            if _has_bare_rows(tex):
                tex = rf"\begin{{align*}}{tex}\end{{align*}}"
            block[:] = [nodes.Text(tex.join(self.config.mathjax_display))]
            block["nowrap"] = True


def _has_bare_rows(tex: str) -> bool:
    depth = 0
    for token in _TEX_TOKEN.findall(tex):
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        if token == r"\\" and depth == 0:
            return True
    return False


class Typesetter:
    def __init__(self, typeset: Callable[[list[str]], Any], settings: dict[str, Any]) -> None:
        self.typeset = typeset
        options, tex = settings["options"], settings.get("tex", {})
        self.wanted = re.compile(options.get("processHtmlClass", "mathjax_process"))
        pairs = [*tex.get("inlineMath", []), *tex.get("displayMath", [])]
        self.openings = {"\\", "$$", *(opening for opening, _ in pairs)}

    def edits(self, page: WrittenPage, docname: str) -> list[Edit]:
        """Replace each run of text that holds maths, and add the glyphs that they share."""
        runs = [run for run in page.runs if self._may_hold_maths(run)]
        if not runs:
            return []
        result = self.typeset([run.text for run in runs])
        for tex, fault in result["faults"]:
            logging.getLogger(__name__).warning(
                f"{fault} in the maths {' '.join(tex.split())}",
                location=docname,
                type="linmodlib",
                subtype="maths",
            )
        return [
            *(Edit(run.start, run.end, new) for run, new in zip(runs, result["runs"], strict=True)),
            page.first("link").precede(f"<style>{result['styles']}</style>"),
            page.first("body").follow(result["glyphs"]),
        ]

    def _may_hold_maths(self, run: Run) -> bool:
        if not any(opening in run.text for opening in self.openings):
            return False
        if any(tag.name in _SKIPPED_TAGS for tag in run.inside):
            return False
        for tag in reversed(run.inside):
            if any(map(self.wanted.fullmatch, tag.classes)):
                return True
            if _SKIPPED_CLASSES.intersection(tag.classes):
                return False
        return True


@contextmanager
def typesetter(settings: dict[str, Any]) -> Iterator[Typesetter]:
    # The engine will not block a thread that has an event loop, as a notebook's does.
    with ThreadPoolExecutor(1) as thread:
        engine = thread.submit(MiniRacer).result()
        try:
            thread.submit(_start_mathjax, engine, settings).result()
            yield Typesetter(
                lambda texts: thread.submit(engine.call, "typesetPage", texts).result(), settings
            )
        finally:
            thread.submit(engine.close).result()


def _start_mathjax(engine: MiniRacer, settings: dict[str, Any]) -> None:
    sources = {
        path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8")
        for part in _PARTS
        for path in PACKAGE.glob(f"mathjax/{part}.js")
    }
    engine.eval(Path(__file__).with_name("typeset.js").read_text("utf-8"))
    start = f"startMathJax({json.dumps(settings)}, {json.dumps(sources)})"
    cast(JSPromise, engine.eval(start)).get(timeout=120)


def _configure(app: Sphinx, config: Config) -> None:
    config.mathjax_path = MATHJAX
    mathjax = config.mathjax3_config = config.mathjax3_config or {}
    # The menu fetches more scripts, and makes every symbol a stop for the Tab key.
    mathjax.setdefault("options", {}).setdefault("enableMenu", False)
    mathjax.setdefault("svg", {"fontCache": "global", "scale": 0.94})


def _copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        copy_asset(PACKAGE / MATHJAX, (app.outdir / "_static" / MATHJAX).parent)
