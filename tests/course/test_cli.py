"""Mistakes get a short message with the remedy, and change nothing."""

import io
import subprocess
import sys
import zipfile
from datetime import date
from importlib.metadata import version
from pathlib import Path

import pytest
from editions import contents

from linmodlib.course.cli import main
from linmodlib.course.copies.wheel import wheel_bytes
from linmodlib.course.edition.access import Access, students_access
from linmodlib.course.run.lab import start_page
from linmodlib.course.source.project import load_course

TOC = "format: jb-book\nroot: welcome\nchapters:\n  - file: {}\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("_config.yml", "author: A\ntitle: Stats: a course", "_config.yml, line 2: broken YAML"),
        ("_config.yml", "just words", "name: value"),
        ("_config.yml", "execute: never", "`execute:` takes"),
        ("_config.yml", "sphinx:\n  extra_extensions: [no_such_thing]", "no_such_thing"),
        ("_toc.yml", TOC.format("lectures/mean"), "Did you mean 'lectures/means'?"),
        ("_toc.yml", TOC.format("../elsewhere"), "outside the course"),
        ("_toc.yml", TOC.format("welcome"), "List each chapter once"),
        ("_toc.yml", TOC.format("a") + "chapters:\n", "line 5: `chapters:` comes twice"),
        ("_toc.yml", TOC.format("a").replace("chapters", "parts"), "under a part's `chapters:`"),
        ("_toc.yml", "chapters: 3", "not a table of contents"),
        ("lectures/means.ipynb", "<<<<<<< HEAD", "cannot be read as a notebook"),
        ("welcome.md", "# A\n```{code-cell}\n1 / 0\n```", 'cell 2 ("1 / 0"): ZeroDivisionError'),
    ],
)
def test_mistakes(quick_course, capfd, name, text, message):
    (quick_course / name).write_text(text)
    before = contents(quick_course)
    assert main(["build", str(quick_course)]) == 1
    error = capfd.readouterr().err
    assert message in error
    assert len(error.splitlines()) <= 3
    assert contents(quick_course) == before


def test_a_subfolder_is_pointed_to_its_course(quick_course, capsys):
    assert main(["build", str(quick_course / "lectures")]) == 1
    assert f"folder, {quick_course}." in capsys.readouterr().err


def test_a_mistyped_chapter(quick_course, capsys):
    assert main(["build", str(quick_course / "lectures" / "mean.ipynb")]) == 1
    assert "Did you mean 'lectures/means.ipynb'?" in capsys.readouterr().err


def test_missing_xelatex(quick_course, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["build", str(quick_course), "--format", "pdf"]) == 1
    assert "apt install texlive-xetex" in capsys.readouterr().err


def test_missing_extra(quick_course):
    script = "import sys; sys.modules['yaml'] = None; import linmodlib.course.__main__"
    run = subprocess.run([sys.executable, "-c", script, "build"], capture_output=True, text=True)
    assert run.returncode == 1
    assert "[book]" in run.stderr and "Traceback" not in run.stderr


# Windows cannot send a signal that another process can catch.
STOPS_ITSELF = """
import _thread, os, signal, threading, time

def stop():
    while not os.path.exists("started"):
        time.sleep(0.1)
    if os.name == "nt":
        _thread.interrupt_main(signal.SIGTERM)
    else:
        os.kill(os.getpid(), signal.SIGTERM)

threading.Thread(target=stop, daemon=True).start()
import linmodlib.course.__main__
"""


def test_stopping_a_running_cell_is_quick_and_quiet(quick_course):
    cell = "import time; open('started', 'w'); time.sleep(300)"
    (quick_course / "welcome.md").write_text(f"# A\n```{{code-cell}}\n{cell}\n```")
    command = [sys.executable, "-c", STOPS_ITSELF, "build"]
    run = subprocess.run(command, cwd=quick_course, capture_output=True, text=True, timeout=120)
    assert run.stderr.strip() == "Interrupted."


def test_a_build_shows_progress_and_ends_with_its_path(quick_course, capsys, monkeypatch):
    monkeypatch.chdir(quick_course)
    assert main(["build", "--format", "notebooks"]) == 0
    *progress, last = capsys.readouterr().out.splitlines()
    assert "  writing lectures/means.ipynb" in progress
    assert last == str(quick_course / "_build" / "notebooks")


def test_init_writes_a_whole_project_that_publishes_no_solutions(tmp_path):
    root = tmp_path / "Mes cours"
    assert main(["init", str(root)]) == 0
    assert root / "lectures" / "lecture14_one_way_anova.ipynb" in load_course(root).pages

    wheel = (root / "binder" / "requirements.txt").read_text().split()[-1].removesuffix("[lab]")
    packed = zipfile.ZipFile(root / wheel).namelist()
    assert "linmodlib/data/csv/beer.csv" in packed
    assert "linmodlib/course/template/lectures/blocks.ipynb" in packed  # the base for `update`
    handed_out = zipfile.ZipFile(io.BytesIO(wheel_bytes())).namelist()
    assert not [name for name in handed_out if name.endswith(".ipynb") or "/template/" in name]

    assert wheel in (root / ".github" / "workflows" / "publish.yml").read_text()
    assert students_access(load_course(root), date.max) == Access()
    assert students_access(load_course(Path(__file__).parents[2]), date.min).open_course


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"linmodlib {version('linmodlib')}\n"


def test_init_never_overwrites(tmp_path, capsys):
    (tmp_path / "_toc.yml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "_toc.yml" in capsys.readouterr().err
    assert contents(tmp_path) == {"_toc.yml": b"mine"}


@pytest.mark.parametrize("contents", ["", "root: [", "- a"])
def test_jupyterlab_opens_a_course_whose_contents_are_broken(tmp_path, contents):
    (tmp_path / "_toc.yml").write_text(contents)
    (tmp_path / "README.md").touch()
    assert start_page(tmp_path) == "README.md"
