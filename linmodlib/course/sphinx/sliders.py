"""Give the still of `linmodlib.plots.slider` a range input that swaps in its other frames."""

import json
from base64 import b64decode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.fileutil import copy_asset
from sphinx.util.osutil import relative_uri

from linmodlib.course.sphinx.theme import SITE_BUILDERS

KEY = "linmodlib_slider"
SCRIPT = "slider.js"
# The call is the control's only trace, so that a reader without scripts gets a plain still.
CALL = "<script>linmodlibSlider(document.currentScript.previousElementSibling, {})</script>"


def setup(app: Sphinx) -> None:
    app.add_post_transform(AddSliders)
    app.connect("builder-inited", _add_script)


def _add_script(app: Sphinx) -> None:
    if app.builder.format == "html":
        copy_asset(str(files("linmodlib") / "plots" / SCRIPT), app.outdir / "_static")
        app.add_js_file(SCRIPT)


def mark_sliders(notebook: NotebookNode) -> None:
    """Move the frames to the cell's metadata, which MyST-NB keeps in the document tree."""
    for cell in notebook.cells:
        pictures = [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]
        for position, output in enumerate(pictures):
            if KEY in output.metadata:
                output.data.pop("application/javascript", None)  # the control for a notebook
                slider = {**output.metadata.pop(KEY), "position": position}
                cell.metadata.setdefault(KEY, []).append(slider)


class AddSliders(SphinxPostTransform):
    default_priority = 200
    builders = (*SITE_BUILDERS, "revealjs")

    def run(self, **kwargs: Any) -> None:
        for cell in list(self.document.findall(nodes.container)):
            stills = list(cell.findall(nodes.image))
            metadata: dict[str, Any] = cell.get("cell_metadata", {})
            for slider in metadata.get(KEY, []) if stills else []:
                still = stills[slider["position"]]
                control = nodes.raw("", self._control(slider), format="html")
                still.parent.insert(still.parent.index(still) + 1, control)

    def _control(self, slider: dict[str, Any]) -> str:
        page = self.app.builder.get_target_uri(self.env.docname)
        settings = {name: slider[name] for name in ("label", "values", "start")}
        settings["frames"] = [relative_uri(page, self._store(f)) for f in slider["frames"]]
        return CALL.format(json.dumps(settings).replace("<", r"\u003c"))

    def _store(self, frame: str) -> str:
        """Write a frame beside the book's other images; return its path from the site's root."""
        picture = b64decode(frame)
        path = Path("_images", f"{sha256(picture).hexdigest()}.png")
        (self.app.outdir / path.parent).mkdir(parents=True, exist_ok=True)
        (self.app.outdir / path).write_bytes(picture)
        return path.as_posix()
