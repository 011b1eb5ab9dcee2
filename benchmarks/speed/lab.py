"""How long JupyterLab takes to typeset Lecture 33, beside the notebook of an earlier commit."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.markdown import duration, markdown_table
from benchmarks.speed.reading import BASELINE, ROOT
from benchmarks.speed.servers import lab_page

NOTEBOOK = "lectures/lecture33_variance_components.ipynb"
EXTENSION = "jupyterlab-myst==2.7.0"  # the earlier notebook's directives need it
VISITS = 3
# The time of the last new formula, once none has appeared for a while.
TYPESET = """async () => {
    let count = 0, last = 0;
    while (!count || performance.now() - last < 5000) {
        await new Promise((done) => setTimeout(done, 100));
        const now = document.querySelectorAll("mjx-container, .katex").length;
        if (now > count) [count, last] = [now, performance.now()];
    }
    return [last / 1000, count];
}"""


def beside_first_notebook() -> str:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--target", old]
        subprocess.run([*pip, EXTENSION], check=True)
        show = ["git", "-C", ROOT, "show", f"{BASELINE}:{NOTEBOOK}"]
        (old / "page.ipynb").write_bytes(subprocess.check_output(show))
        new.mkdir()
        shutil.copy(ROOT / NOTEBOOK, new / "page.ipynb")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visits = [[_visit(browser, folder) for folder in (old, new)] for _ in range(VISITS)]
    was, now = (median(visit[side][0] for visit in visits) for side in (0, 1))
    rows = [
        ["until the last formula is set", duration(was), duration(now), f"{now / was:.2f}"],
        ["formulas set", *(str(count) for _, count in visits[0]), "–"],
    ]
    return markdown_table(["Lecture 33 in JupyterLab", BASELINE, "now", "ratio"], rows)


def _visit(browser: Any, folder: Path) -> list[float]:
    extensions = folder / "share" / "jupyter" / "labextensions"
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/page.ipynb"]
    command.append(f"--LabApp.extra_labextensions_path={extensions}")
    # A new home for each visit, or JupyterLab would restore the last one's open files.
    with (
        tempfile.TemporaryDirectory() as home,
        lab_page(browser, command, folder, Path(home)) as page,
    ):
        page.wait_for_selector(".jp-Notebook", timeout=120_000)
        return page.evaluate(TYPESET)
