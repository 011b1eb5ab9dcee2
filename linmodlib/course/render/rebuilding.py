"""Build on Sphinx's last build only where that must give what a first build would.

The rule: nothing but the pages' own text has changed, and Sphinx, having read the changed pages,
knows the same about the book as before. It is the same if every title, heading, label, number and
term is. This module is also the Sphinx extension that makes that comparison.
"""

import re
import shutil
import sys
from datetime import date
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.ext.glue.crossref import read_glue_cache
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from linmodlib.course.run.cache import fingerprint, library_state
from linmodlib.course.run.outputs import STAMP

# The parts of Sphinx's environment that are machinery, settings or times, and not about the pages.
_MACHINERY = re.compile(r"_.*|.*config|app|domains|events|settings|all_docs")
_OUTPUTS = "jupyter_execute"  # where MyST-NB puts what cells drew, each named by its contents


class OtherPagesAffected(SphinxError):
    """An edit has changed something that other pages may show."""


def clear_unless_reusable(work: Path, inputs: object) -> Path:
    """Empty the folder unless its last build had these inputs and vouched for its result.

    To vouch for this one, touch the file that is returned.
    """
    packages = sorted({info for folder in sys.path for info in Path(folder).glob("*.dist-info")})
    today = date.today()  # a page may print it
    voucher = work / f"reusable-{fingerprint(inputs, library_state(), packages, today)}"
    if voucher.exists():
        voucher.unlink()
    elif work.exists():
        shutil.rmtree(work)
    return voucher


def setup(app: Sphinx) -> None:
    read_glue_cache.cache_clear()  # or it outlasts a build
    # A link to an asset has a checksum only if the asset is there, and some are written last.
    for asset in app.outdir.glob("_static/*"):
        if asset.is_file():
            asset.unlink()
    app.connect("env-updated", lambda app, env: [env.config.root_doc])  # so that they come back
    app.connect("env-check-consistency", _stop_if_others_are_affected)


def _stop_if_others_are_affected(app: Sphinx, env: BuildEnvironment) -> None:
    record, known = app.doctreedir / "known", fingerprint(_in_full(_shared(env)))
    # Two pictures of one name are told apart by the order in which they were first read.
    namesakes = any(Path(file).name != name for file, (_, name) in env.images.items())
    if record.exists() and (namesakes or record.read_text() != known):
        raise OtherPagesAffected
    record.write_text(known)


def _shared(env: BuildEnvironment) -> dict[str, object]:
    """All that one page can learn of another: the environment, less what is surely a page's own."""
    shared = {name: value for name, value in vars(env).items() if not _MACHINERY.fullmatch(name)}
    del shared["images"]  # they are among the dependencies
    shared["dependencies"] = {
        (page, file)
        for page, files in env.dependencies.items()
        for file in files
        if Path(file).parent.name != _OUTPUTS
    }
    shared["metadata"] = {page: _without_counts(own) for page, own in env.metadata.items()}
    glued = (env.srcdir.parent / _OUTPUTS).rglob("*.glue.json")
    return shared | {"glued": {file: file.read_bytes() for file in glued}}


def _without_counts(metadata: dict[str, Any]) -> dict[str, Any]:
    """Any edit moves the anchors' line numbers, the count of words and the stamp of `refresh`."""
    anchors = {name: place[1:] for name, place in metadata.get("myst_slugs", {}).items()}
    return metadata | {"myst_slugs": anchors, "wordcount": None, STAMP: None}


def _in_full(value: object) -> str:
    """A text that is the same for equal values, in any process."""
    if isinstance(value, nodes.Node):
        return value.pformat()
    if isinstance(value, dict | set):
        parts = value.items() if isinstance(value, dict) else value
        return f"{{{', '.join(sorted(map(_in_full, parts)))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_in_full, value))}]"
    return re.sub(r" object at 0x\w+>", ">", repr(value))
