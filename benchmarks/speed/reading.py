"""What opening Lecture 33 costs a reader, beside the site as it was built at an earlier commit."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.markdown import duration, markdown_table
from benchmarks.speed.servers import serve

ROOT = Path(__file__).parents[2]
BASELINE = "e9331fb"
PAGE = "lectures/lecture33_variance_components.html"
SLOWDOWN, VISITS = 4, 5
WATCH = """
window.longTasks = [];
new PerformanceObserver((tasks) => longTasks.push(...tasks.getEntries()))
    .observe({ type: "longtask", buffered: true });
"""
SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    for (let seen = -1; seen < longTasks.length; ) {
        seen = longTasks.length;
        await new Promise((done) => setTimeout(done, 1500));
    }
}"""
SCROLL = """async () => {
    for (let top = 0; top < document.documentElement.scrollHeight; top += innerHeight) {
        scrollTo({ top, behavior: "instant" });
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));
    }
}"""
BLOCKED = "longTasks.splice(0).reduce((sum, task) => sum + task.duration - 50, 0) / 1000"
LOADED = "performance.getEntries().reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)"
MEASURES = {
    "blocked while it opens": duration,
    "the main thread's CPU time while it opens": duration,
    "loaded, before compression": lambda size: f"{size / 1e6:.2f} MB",
    "blocked while scrolling to the end": duration,
}


def beside_first_site() -> str:
    with tempfile.TemporaryDirectory() as folder:
        old = Path(folder, "old")
        for command in (
            ["git", "clone", "--quiet", "--shared", "--no-checkout", ROOT, old],
            ["git", "-C", old, "checkout", "--quiet", BASELINE],
        ):
            subprocess.run(command, check=True)
        return compare(_build(old, Path(folder, "before")), _build(ROOT, Path(folder, "after")))


def compare(before: Path, after: Path) -> str:
    """Visit two built sites in turn, so that a busy spell falls on both, and tabulate medians."""
    from playwright.sync_api import sync_playwright

    with serve(before) as old, serve(after) as new, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visits = [[_visit(browser, site + PAGE) for site in (old, new)] for _ in range(VISITS)]
    rows = []
    for index, (name, show) in enumerate(MEASURES.items()):
        was, now = (median(visit[site][index] for visit in visits) for site in (0, 1))
        rows.append([name, show(was), show(now), f"{now / was:.2f}" if was else "–"])
    return markdown_table([f"Lecture 33, CPU slowed {SLOWDOWN}×", BASELINE, "now", "ratio"], rows)


def _build(checkout: Path, output: Path) -> Path:
    """Build a checkout's site with that checkout's own code."""
    command = [sys.executable, "-m", "linmodlib.course", "build", "--output", str(output)]
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
    return next(output.rglob(PAGE)).parents[1]


def _visit(browser: Any, address: str) -> list[float]:
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        page.goto(address, timeout=300_000)
        page.evaluate(SETTLE)
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        opening = page.evaluate(BLOCKED)
        page.evaluate(SCROLL)
        return [opening, metrics["TaskDuration"], page.evaluate(LOADED), page.evaluate(BLOCKED)]
