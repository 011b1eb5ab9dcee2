"""Open JupyterLab on a course's first page, with Markdown pages rendered."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import yaml
from jupyter_core.paths import jupyter_config_dir

from linmodlib.course import ASSETS
from linmodlib.errors import LinmodError

SETTINGS = ASSETS / "lab"


def open_lab(root: Path) -> int:
    """Run JupyterLab in `root`, so that links between its folders work, until it is shut down."""
    return _lab(
        f"--ServerApp.root_dir={root.resolve()}",
        f"--LabApp.default_url=/lab/tree/{quote(start_page(root))}",
        f"--LabApp.app_settings_dir={SETTINGS}",
    )


def make_default(root: Path) -> int:
    """Set up this user's JupyterLab likewise, for Binder, which starts the server itself."""
    overrides = Path(jupyter_config_dir(), "labconfig", "default_setting_overrides.d")
    overrides.mkdir(parents=True, exist_ok=True)
    shutil.copy(SETTINGS / "overrides.json", overrides / "linmodlib.json")
    page = start_page(root)
    kind, factory = ("markdownviewer-widget", "Markdown Preview")
    if page.endswith(".ipynb"):
        kind, factory = ("notebook", "Notebook")
    tab = f"{kind}:{page}"
    layout = {"main": {"dock": {"type": "tab-area", "widgets": [tab]}, "current": tab}}
    layout["left"] = {"current": "filebrowser"}
    data = {"layout-restorer:data": layout, tab: {"data": {"path": page, "factory": factory}}}
    with TemporaryDirectory() as folder:
        workspace = Path(folder, "workspace.json")
        workspace.write_text(json.dumps({"data": data, "metadata": {"id": "default"}}))
        return _lab("workspaces", "import", str(workspace))


def start_page(root: Path) -> str:
    """The first page of a course, or the README of a hand-out."""
    names = ["README.md"]
    # A broken table of contents may be just what its author has come to repair.
    with suppress(OSError, yaml.YAMLError, AttributeError):
        first = yaml.safe_load((root / "_toc.yml").read_bytes()).get("root")
        names = [f"{first}{suffix}" for suffix in ("", ".md", ".ipynb")] + names
    for name in names:
        if (root / name).is_file():
            return name
    raise LinmodError(f"{root.resolve()} is not the top folder of a course or hand-out.")


def _lab(*arguments: str) -> int:
    if not find_spec("jupyterlab"):
        raise LinmodError("JupyterLab is not installed. Run: pip install jupyterlab")
    return subprocess.run([sys.executable, "-m", "jupyterlab", *arguments]).returncode
