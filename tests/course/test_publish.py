"""The publishing workflow's own commands, on a small course, as a student then meets the result."""

import io
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urldefrag

import nbformat
import pytest
import yaml
from browsing import visit
from editions import contents, readable, write_course
from tiny import code, text

from benchmarks.speed.servers import serve
from linmodlib.course import ASSETS
from linmodlib.course.publish import publish
from linmodlib.course.source.project import CourseError

WORKFLOWS = [
    ASSETS / "starter/publish.yml",
    Path(__file__).parents[2] / ".github/workflows/book.yml",
]
TEXT = {"capture_output": True, "encoding": "utf-8"}
QUESTION = """# The okapi

```{code-cell}
x = rng.integers(5, 9)
```

:::{number} 2 * x
What is twice {{ x }}?
:::

## Solution

It is {{ 2 * x }}.
"""
READ = "import linmodlib\nprint(open('data/trial.csv').read())"


def small_course(folder):
    def chapter(title, word, *cells):
        return [
            text(f"# {title}\n\nBack to [the start](../intro.md).<!-- okapi -->"),
            text("A slide.", "slide", slide_title="One"),
            *cells,
            text("okapi", "remove-cell"),
            text("## Exercises"),
            text("### Exercise 1: Why?", "exercise"),
            text(f"Because of the {word}.", "solution", "slide"),
        ]

    chapters = {
        "lectures/week one": chapter("First", "quagga", code(READ, prints="seven")),
        "lectures/later": chapter("Second", "okapi", text("[Sheet](data/sheet.csv)")),
    }
    files = {"lectures/data/trial.csv": "seven", "lectures/data/sheet.csv": "blank"}
    files |= {"lectures/data/marks.csv": "okapi", "lectures/questions/later/one.md": QUESTION}
    release = {"lectures/week one": "2001-01-01", "lectures/later": "2999-01-01"}
    return write_course(folder, chapters, files, linmodlib={"release_solutions": release})


def command(root, *words, **environment):
    words = [sys.executable, "-m", "linmodlib.course", *words]
    run = subprocess.run(words, cwd=root, env=os.environ | environment, **TEXT)
    assert run.returncode == 0 and "WARNING" not in run.stdout, run.stdout + run.stderr
    return run.stdout


def steps(workflow):
    jobs = yaml.safe_load(workflow.read_text("utf-8"))["jobs"].values()
    return [step for job in jobs for step in job["steps"]]


def uploaded(workflow):
    (step,) = [step for step in steps(workflow) if "upload-pages" in step.get("uses", "")]
    return step["with"]["path"]


@pytest.fixture(scope="module")
def site(tmp_path_factory, program):
    program("xelatex"), program("pdftotext")
    root = small_course(tmp_path_factory.mktemp("published"))
    commands = [shlex.split(step.get("run", "")) for step in steps(WORKFLOWS[0])]
    commands = [words[1:] for words in commands if words[:1] == ["linmodlib"]]
    assert commands == [["check"], ["publish"]]
    for words in commands:
        command(root, *words)
    return root / uploaded(WORKFLOWS[0])


def test_both_workflows_publish_and_the_instructors_runs_daily():
    starter, own = WORKFLOWS
    triggers = yaml.safe_load(starter.read_text("utf-8"))[True]  # YAML reads `on` as true
    assert "push" in triggers and triggers["schedule"][0]["cron"].endswith("* * *")
    assert any(step.get("run", "").startswith("linmodlib publish") for step in steps(own))
    assert uploaded(own) == uploaded(starter)


def test_only_the_released_solution_is_in_any_file(site):
    texts = {name: readable(name, content) for name, content in contents(site).items()}
    assert [name for name in texts if "okapi" in texts[name]] == []
    assert {
        "lectures/week one.html",
        "slides/lectures/week one.html",
        "downloads/course.pdf",
        "downloads/course.zip",
        "downloads/chapters/lectures/week one.pdf",
        "downloads/chapters/lectures/week one.zip",
    } <= {name for name in texts if "quagga" in texts[name]}
    assert "quagga" not in texts["downloads/chapters/lectures/later.pdf"]


def test_every_link_works_under_a_sub_path(site, browser):
    with serve(site) as address:
        links, waiting = {}, [address + "intro.html"]
        with visit(browser, address, "intro.html") as page:
            while waiting:
                url = waiting.pop()
                if url in links:
                    continue
                assert url.startswith(address) and page.request.get(url).ok, url
                links[url] = set()
                if url.endswith(".html"):
                    page.goto(url)
                    if url.endswith("/index.html"):  # it leads on to the front page
                        page.wait_for_url(lambda now: not now.endswith("/index.html"))
                    found = page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")
                    local = (link for link in found if link.startswith("http://127.0.0.1"))
                    links[url] = {urldefrag(link).url for link in local}
                    waiting += links[url]
            page.goto(address + "lectures/week%20one.html")
            assert not page.get_by_text("Because of the quagga").is_visible()
            assert not page.locator("a[href*=mybinder]").count()

    def led_to(name):
        return {link.removeprefix(address) for link in links[address + name]}

    own = {f"downloads/chapters/lectures/week%20one.{kind}" for kind in ("pdf", "zip")}
    assert own | {"slides/lectures/week%20one.html"} <= led_to("lectures/week%20one.html")
    assert "lectures/week%20one.html" in led_to("slides/lectures/week%20one.html")
    assert {"downloads/course.pdf", "downloads/course.zip"} <= led_to("intro.html")


def test_a_chapters_download_runs_with_its_own_data_and_library(site, tmp_path):
    zipfile.ZipFile(site / "downloads/chapters/lectures/week one.zip").extractall(tmp_path)
    folder = tmp_path / "week one"
    assert (folder / "runtime.txt").read_text().startswith("python-3.1")
    assert [path.name for path in folder.rglob("*.csv")] == ["trial.csv"]
    wheel = (folder / "requirements.txt").read_text().strip().removesuffix("[lab]")
    zipfile.ZipFile(io.BytesIO((folder / wheel).read_bytes())).extractall(tmp_path / "installed")
    cells = nbformat.read(folder / "lectures/week one.ipynb", 4).cells
    script = [cell.source for cell in cells if cell.cell_type == "code"]
    run = subprocess.run(
        [sys.executable, "-c", "\n".join([*script, "print(linmodlib.__file__)"])],
        cwd=folder / "lectures",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
        **TEXT,
    )
    assert run.stdout.startswith(f"seven\n{tmp_path / 'installed'}"), run.stderr


def test_without_xelatex_the_rest_is_published_at_the_same_addresses(site, tmp_path):
    root = small_course(tmp_path)
    (root / "_config.yml").write_text("title: Notes\n")  # and now nothing is released
    assert "XeLaTeX is not installed" in command(root, "publish", "--strict", PATH="")
    files = contents(root / "_build" / "site")
    assert set(files) == {name for name in contents(site) if not name.endswith(".pdf")}
    assert b".pdf" not in files["lectures/week one.html"]


def test_a_page_cannot_take_the_address_of_a_deck(tmp_path, monkeypatch):
    monkeypatch.setattr("linmodlib.course.render.pdf.available", lambda: False)
    chapters = {"one": [text("# One"), text("A slide.", "slide")], "slides/one": [text("# Two")]}
    with pytest.raises(CourseError, match=r"keeps the address slides/one\.html"):
        publish(write_course(tmp_path, chapters))
