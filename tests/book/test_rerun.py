"""`check` fails on each way in which a notebook can go stale, and `refresh` repairs it."""

import os
import subprocess
import sys

import nbformat
import pytest
from tiny import code, text, write

from linmodlib.course.check import check
from linmodlib.course.run.refresh import refresh
from linmodlib.errors import LinmodError

MYST = "# Mine\n\n```{{code-cell}}\n{source}\n```\n\nIt is {quoted}.\n"


def course(folder, *chapters):
    (folder / "_config.yml").write_text("title: Tiny\n")
    (folder / "index.md").write_text("# Tiny\n")
    listed = "".join(f"- file: {chapter}\n" for chapter in chapters)
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{listed}")
    return folder


def test_a_changed_output_is_reported_with_its_old_and_new_value(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --nbval-lax\n")
    page = write(
        tmp_path / "beer [é].ipynb", text("# Beer"), code("print(8, 21.274)", prints="8 21.275")
    )
    (message,) = check(page)
    assert "beer [é].ipynb, cell 2" in message
    assert "21.275 is now 21.274" in message


def test_only_the_first_failing_cell_is_reported(tmp_path):
    page = write(tmp_path / "a.ipynb", code("x = 1 / 0", prints=""), code("x", prints="1"))
    (message,) = check(page)
    assert "cell 1" in message
    assert "ZeroDivisionError" in message


def test_a_cell_that_takes_too_long_is_said_to(tmp_path):
    (course(tmp_path, "a") / "_config.yml").write_text("execute: {timeout: 1}")
    (message,) = check(write(tmp_path / "a.ipynb", code("while True: pass", prints="")))
    assert "Timeout of 1 seconds exceeded" in message


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        (code("print(1)"), "not been run"),
        (code("print(1)", "nbval-skip", prints="2"), "skipped"),
        (code("print(1)", "nbval-ignore-output", prints="2"), "skipped"),
        (code("print(1)", "skip-execution", prints="2"), "skipped"),
        (code("# NBVAL_IGNORE_OUTPUT\nprint(1)", prints="2"), "skipped"),
    ],
)
def test_a_cell_cannot_escape_the_comparison(tmp_path, cell, complaint):
    (message,) = check(write(tmp_path / "a.ipynb", cell))
    assert complaint in message


def test_markdown_chapters_are_run_and_their_prose_checked(tmp_path):
    (tmp_path / "wrong.md").write_text(MYST.format(source="print(85 / 4)", quoted="21.52"))
    (tmp_path / "broken.md").write_text(MYST.format(source="nothing", quoted="1"))
    wrong, broken = check(course(tmp_path, "wrong", "broken"))
    assert wrong.startswith("wrong.md, cell 3")
    assert "21.52" in wrong and "21.25" in wrong
    assert broken.startswith("broken.md") and "NameError" in broken


def test_refresh_stores_outputs_that_pass_and_then_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "value.txt").write_text("21.274")
    page = write(
        tmp_path / "a.ipynb",
        code("print(open('value.txt').read(), flush=True)\nprint('mg')"),
        code("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"),
        text("It is 21.27."),
    )
    assert refresh(page) == [page]
    stored = page.read_bytes()
    printed, plotted, _ = nbformat.read(page, as_version=4).cells
    assert printed.outputs[0].text == "21.274\nmg\n"
    assert "image/png" in plotted.outputs[0].data
    assert refresh(page) == []
    assert check(page) == []
    assert page.read_bytes() == stored


def test_a_failing_cell_leaves_every_notebook_as_it_was(tmp_path):
    write(tmp_path / "good.ipynb", code("print(1)"))
    write(tmp_path / "bad.ipynb", text("# Bad"), code("1 / 0"))
    course(tmp_path, "good", "bad")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(LinmodError, match=r"bad.ipynb, cell 2 .*ZeroDivisionError") as error:
        refresh(tmp_path)
    assert "Traceback" not in str(error.value)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_refresh_keeps_an_edit_made_while_it_ran(tmp_path):
    page = write(tmp_path / "a.ipynb", code("open('a.ipynb', 'a').write(' ')"))
    edited = page.read_text() + " "
    with pytest.raises(LinmodError, match="edited meanwhile"):
        refresh(page)
    assert page.read_text() == edited


def test_a_wrong_path_is_refused(tmp_path):
    with pytest.raises(LinmodError, match="not a course folder"):
        check(tmp_path / "absent.ipynb")


NOISY = {
    "a warning": "import warnings\nwarnings.warn('only {} plots'.format(x))",
    "a styled table": "import pandas as pd\npd.DataFrame({'mean': [x]}).style.format(precision=1)",
    "a timed cell": "%%time\nprint(x)",
    "a timed line": "%timeit -n 1 -r 2 sum(range(9))\nprint(x)",
    "an address": "print(object(), x)",
    "a cleared output": "from IPython.display import clear_output as c\nprint(1)\nc(1)\nprint(x)",
}


def test_what_differs_at_every_run_passes_and_a_real_change_beside_it_fails(tmp_path):
    value = tmp_path / "value.txt"
    value.write_text("21.5")
    first = code("x = float(open('value.txt').read())")
    page = write(tmp_path / "a.ipynb", first, *map(code, NOISY.values()))
    refresh(page)
    assert check(page) == []
    value.write_text("21.7")
    assert ["21.5 is now 21.7" in message for message in check(page)] == [True] * len(NOISY)


def test_the_command_needs_no_listing_of_the_folders_above_and_no_greek_console(tmp_path):
    """The hook stands in for permissions, which do not bind an administrator."""
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "def refuse(event, args):\n"
        "    if event in ('os.scandir', 'os.listdir') and str(args[0]).endswith('locked'):\n"
        "        raise PermissionError(args[0])\n"
        "sys.addaudithook(refuse)\n"
    )
    page = write(tmp_path / "locked" / "course" / "a.ipynb", code("print('σ', 2)", prints="σ 3"))
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "linmodlib.course", "check", page]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="cp1252")
    assert "3 is now 2" in result.stdout and r"\u03c3" in result.stdout, result.stderr
