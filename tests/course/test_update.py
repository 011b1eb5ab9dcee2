"""`linmodlib update`: our corrections arrive, and nothing of the instructor's is lost."""

import os
import random
import shutil
from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from tiny import code, notebook, text

from linmodlib.course.build import build
from linmodlib.course.cli import main
from linmodlib.course.copies import update as updating
from linmodlib.course.copies.init import init, starter_files
from linmodlib.course.copies.merge import Conflict, merge_notebooks
from linmodlib.course.copies.wheel import IN_WHEEL, wheel_name
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.project import CourseError

ROOT = Path(__file__).parents[2]
OLD_WHEEL = "linmodlib-0.1.0-py3-none-any.whl"
CHAPTER = "lectures/lecture14_one_way_anova.ipynb"
CONTENTS = f"format: jb-book\nroot: book/welcome\nchapters:\n- file: {CHAPTER[:-6]}\n"


def sources(page):
    return [cell.source for cell in page.cells]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("seed", range(30))
def test_every_edit_survives_unless_it_is_reported(seed):
    rng = random.Random(seed)
    base = notebook(*(text(f"cell{n} word{n} more{n}") for n in range(12)))

    def edited(mark):
        page = deepcopy(base)
        for number, cell in enumerate(rng.sample(page.cells, 3)):
            cell.source += f" {mark}{number}"
        page.cells.insert(rng.randrange(11), page.cells.pop(rng.randrange(12)))
        gone = page.cells.pop(rng.randrange(12))
        page.cells.insert(rng.randrange(12), text(f"{mark}new"))
        for cell in rng.sample(page.cells, 6):
            cell.id = f"{mark}-{cell.id}"  # as an editor that keeps no ids would
        return page, gone.source.split()[0]

    (yours, you_deleted), (ours, _) = edited("yours"), edited("ours")
    merged, conflicts = merge_notebooks(base, yours, ours)
    nbformat.validate(merged)
    result, openings = sources(merged), [cell.source.split()[0] for cell in merged.cells]
    assert {source for source in sources(yours) if "yours" in source} <= set(result)
    reported = {conflict.ours for conflict in conflicts}
    assert {source for source in sources(ours) if "ours" in source} <= {*result, *reported}
    assert you_deleted not in openings
    assert len(set(openings)) == len(openings)


def test_edits_to_two_paragraphs_of_one_cell_are_both_kept():
    base = notebook(text("One.\n\nTwo.\n\nThree."))
    yours, ours = deepcopy(base), deepcopy(base)
    yours.cells[0].update(source="Mine.\n\nTwo.\n\nThree.", metadata={"tags": ["solution"]})
    ours.cells[0].source = "One.\n\nTwo.\n\nRight."
    merged, conflicts = merge_notebooks(base, yours, ours)
    assert (sources(merged), conflicts) == (["Mine.\n\nTwo.\n\nRight."], [])
    assert merged.cells[0].metadata.tags == ["solution"]


def test_a_slide_type_or_a_lock_is_an_edit_but_what_jupyter_writes_itself_is_not():
    base = notebook(text("One."), text("Two."))
    yours, ours = deepcopy(base), notebook(deepcopy(base.cells[0]))
    set_by_hand = {"editable": False, "slideshow": {"slide_type": "slide"}}
    yours.cells[0].metadata.update(set_by_hand)
    yours.cells[1].metadata.update(editable=True, slideshow={"slide_type": ""})
    ours.cells[0].source = "Right."
    merged, conflicts = merge_notebooks(base, yours, ours)
    assert (sources(merged), conflicts) == (["Right."], [])
    assert merged.cells[0].metadata == set_by_hand


def test_outputs_of_other_code_are_not_kept_and_code_is_never_spliced():
    base = notebook(code("a = 1\n\nb = 1", prints=""), code("print(a)", prints="1"))
    yours, ours = deepcopy(base), deepcopy(base)
    yours.cells[0].source, ours.cells[0].source = "a = 2\n\nb = 1", "a = 1\n\nb = 3"
    ours.cells[1].source = "print(a + 0)"
    merged, conflicts = merge_notebooks(base, yours, ours)
    assert sources(merged) == ["a = 2\n\nb = 1", "print(a + 0)"]
    assert conflicts == [Conflict("a = 2\n\nb = 1", "a = 1\n\nb = 3")]
    assert (merged.cells[1].outputs, merged.cells[1].execution_count) == ([], None)


@pytest.fixture(scope="module")
def release():
    return starter_files()


@pytest.fixture
def first_release(tmp_path, release, monkeypatch):
    """A course as version 0.1.0 made it, less its outputs, with an instructor's edits."""
    monkeypatch.setattr(updating, "starter_files", lambda: dict(release))
    ZipFile(ROOT / "releases" / "0.1.0.zip").extractall(tmp_path / "unpacked")
    root = Path(shutil.move(tmp_path / "unpacked" / IN_WHEEL, tmp_path / "course"))
    (root / "binder" / OLD_WHEEL).touch()
    (root / "_toc.yml").write_text(CONTENTS)
    (root / "lectures" / "blocks.ipynb").unlink()
    config = root / "_config.yml"
    config.write_bytes(config.read_bytes().replace(b"Linear Models", b"Our unit"))
    page = read_notebook(root / CHAPTER)
    page.cells.insert(3, text("Bring a calculator."))
    (overstated,) = (cell for cell in page.cells if "We have shown that ten" in cell.source)
    overstated.source = overstated.source.replace("We have shown that ten", "I say that ten")
    nbformat.write(page, root / CHAPTER)
    return root


def test_a_course_from_the_first_release_gains_the_corrections(first_release, release, capsys):
    root = first_release
    assert main(["update", str(root)]) == 0
    merged, ours = sources(read_notebook(root / CHAPTER)), sources(read_notebook(ROOT / CHAPTER))
    mine = [source for source in merged if source not in ours]
    assert len(mine) == 2
    assert mine[0] == "Bring a calculator."
    assert "I say that ten" in mine[1]
    report = (root / "update-conflicts.md").read_text("utf-8")
    assert all(source in merged or source in report for source in ours)
    assert mine[1] in report

    assert (root / "_toc.yml").read_text() == CONTENTS
    assert "- file: lectures/straight_line" in capsys.readouterr().out
    assert (root / "lectures" / "straight_line.ipynb").is_file()
    assert not (root / "lectures" / "blocks.ipynb").exists()
    expected = release["_config.yml"].replace(b"Linear Models", b"Our unit")
    assert (root / "_config.yml").read_bytes() == expected
    assert [path.name for path in root.glob("binder/*.whl")] == [wheel_name()]
    for name in (".github/workflows/publish.yml", "requirements.txt", "binder/requirements.txt"):
        assert (root / name).read_bytes() == release[name]

    before = contents(root)
    updating.update(root)
    assert contents(root) == before


def test_a_course_from_the_first_release_builds_as_it_is(first_release):
    entry = build(first_release, "notebooks", solutions=False)
    handed_out = "".join(sources(read_notebook(entry / CHAPTER)))
    assert "Bring a calculator." in handed_out
    assert "#### Solution" not in handed_out


def test_an_interrupted_update_changes_nothing(first_release, monkeypatch):
    before, replace = contents(first_release), os.replace

    def interrupt_at_the_wheel(source, target):
        if Path(target).name == wheel_name():
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupt_at_the_wheel)
    with pytest.raises(KeyboardInterrupt):
        updating.update(first_release)
    assert contents(first_release) == before


def test_the_wheel_of_a_new_copy_is_the_base(tmp_path, release, monkeypatch):
    root = init(tmp_path / "course")
    page = root / "book" / "welcome.md"
    page.write_bytes(page.read_bytes().replace(b"# Welcome", b"# Hello").replace(b"\n", b"\r\n"))
    later = release | {"book/welcome.md": release["book/welcome.md"] + b"\nA correction.\n"}
    monkeypatch.setattr(updating, "starter_files", lambda: later)
    assert updating.update(root)[0] == "Files added: 0. Files changed: 1."
    assert page.read_bytes() == later["book/welcome.md"].replace(b"# Welcome", b"# Hello")


def test_a_newer_course_or_a_strange_folder_is_refused(first_release):
    (first_release / "binder" / OLD_WHEEL.replace("0.1.0", "99.0")).touch()
    with pytest.raises(CourseError, match="Install the newer release"):
        updating.update(first_release)
    with pytest.raises(CourseError, match="not a course"):
        updating.update(first_release / "book")
