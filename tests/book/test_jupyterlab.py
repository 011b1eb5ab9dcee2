"""The course in JupyterLab, started as a student starts it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from quiz.samples import QUARTER, quarter_in, write_text
from tiny import code, write

from benchmarks.speed.servers import lab_environment, lab_page

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "linmodlib.course", "lab"]
NOTEBOOK = "jupyterapp.shell.currentWidget.content"
PRACTICE = "from linmodlib.course.quiz import practice\npractice('quarter.md')"
SLIDER = """
import linmodlib as lml
lml.plots.slider(lambda f: lml.plots.f_test(f, 2, 27).figure, [1, 2, 6], "F")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name in ("book", "lectures"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "_toc.yml", folder)
    write(folder / "slider.ipynb", code(SLIDER))
    write_text(folder / "quarter.md", QUARTER)
    write(folder / "practice.ipynb", code(PRACTICE))
    return folder


@pytest.fixture(scope="module")
def page(browser, course, tmp_path_factory):
    with lab_page(browser, COMMAND, course, tmp_path_factory.mktemp("home")) as page:
        heading(page, "Welcome").wait_for()  # or it would open over a test's own file
        yield page


def heading(page, name):
    return page.locator(".jp-RenderedMarkdown:visible").get_by_role("heading", name=name).first


def open_file(page, path):
    page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", path)
    page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path === {path!r}")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")


def test_it_opens_on_the_welcome_page_whose_links_lead_to_rendered_pages(page):
    heading(page, "Welcome").wait_for()
    page.get_by_role("link", name="the notation").first.click()
    heading(page, "Notation").wait_for()


def test_a_slider_moves_once_its_cell_has_run(page):
    open_file(page, "slider.ipynb")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    slider, image = page.get_by_role("slider", name="F"), page.get_by_alt_text("F", exact=True)
    first = image.get_attribute("src")
    slider.press("End")
    expect(image).not_to_have_attribute("src", first)
    assert slider.get_attribute("aria-valuetext") == "6"


def test_practice_answers_back_and_takes_the_keystrokes(page):
    open_file(page, "practice.ipynb")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    box = page.locator(".linmodlib-question")
    box.locator("summary").press("Enter")
    box.get_by_role("textbox").click()
    page.keyboard.type(f"{quarter_in(box.inner_text()):.3g}\n")
    expect(box.locator(".verdict").first).to_have_text("Right.")
    box.get_by_role("radio", name="#2").press("Space")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(box.locator(".verdict").last).to_have_text("Right.")


def test_working_through_exercises_opens_no_solution(page):
    open_file(page, "lectures/blocks.ipynb")
    hidden = f"{NOTEBOOK}.widgets.filter(cell => cell.isHidden).length"
    cells = json.loads((ROOT / "lectures/blocks.ipynb").read_bytes())["cells"]
    texts = ["".join(cell["source"]) for cell in cells]
    folded = [t for t in texts[texts.index("## Solutions") + 1 :] if not t.startswith("### Sol")]
    page.wait_for_function(f"{hidden} === {len(folded)}")
    first = next(n for n, text in enumerate(texts) if text.startswith("### Exercise 2"))
    page.evaluate(f"{NOTEBOOK}.scrollToItem({first}, 'center')")
    heading(page, "Exercise 2").click()
    for key in [*["Shift+Enter"] * 6, "Escape", "b"]:
        page.keyboard.press(key)
        expect(page.locator(".jp-Cell.jp-mod-active:visible")).to_be_in_viewport()
    page.wait_for_function(f"{NOTEBOOK}.widgets.length === {len(cells) + 1}")
    assert page.evaluate(f"{NOTEBOOK}.activeCellIndex") == first + 7
    assert page.evaluate(hidden) == len(folded)


def test_binders_own_server_opens_on_the_welcome_page_too(browser, course, tmp_path):
    subprocess.run(
        [*COMMAND, "--make-default"], cwd=course, env=lab_environment(tmp_path), check=True
    )
    with lab_page(browser, [sys.executable, "-m", "jupyterlab"], course, tmp_path) as page:
        heading(page, "Welcome").wait_for()
        page.get_by_role("link", name="the notation").first.click()
        heading(page, "Notation").wait_for()
