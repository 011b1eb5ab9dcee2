"""A rebuild is a first build, byte for byte, and reads one page where that is enough."""

import os
import shutil
import subprocess
import sys
from datetime import date
from types import SimpleNamespace

import pytest
import tiny
import yaml
from editions import contents, write_course
from nbformat.v4 import new_output
from sample import picture
from tiny import code, text

from linmodlib.course.build import build
from linmodlib.course.render import rebuilding

GLUE = "application/papermill.record/text/plain"


def showing(data, **metadata):
    cell = code("show()", prints="")
    cell.outputs = [new_output("display_data", data, metadata=metadata)]
    return cell


def glued(value):
    prefix = GLUE.removesuffix("text/plain")
    return showing({GLUE: value}, scrapbook={"name": "mean", "mime_prefix": prefix})


ONE = {
    "title": text("# One"),
    "prose": text("Some words on $x$."),
    "figure": showing({"image/png": picture("red")}),
    "glue": glued("4.5"),
    "equation": text("$$ y = x $$ (line)"),
    "term": text("(place)=\n## Section\n\n```{glossary}\nblock\n  A group.\n```"),
    "exercise": text("### Exercise 1: Sums\n\nAdd.", "exercise"),
    "answer": text("It is okapi.", "solution"),
}
TWO = "# Two\n\n[](one.ipynb) {ref}`place` {term}`block` {eq}`line` {glue}`one.ipynb::mean`"
MORE = "[The data](data.csv)\n\n```{exercise}\n:label: more\n\nAdd more.\n```"


class Site:
    """A small course, which each test edits further and leaves built."""

    def __init__(self, folder):
        chapters = {"one": list(ONE.values()), "two": [text(TWO), text(MORE)]}
        self.root = write_course(folder, chapters, {"data.csv": "1"})
        self.cells = dict(ONE)
        self.build()

    def edit(self, **cells):
        self.cells |= cells
        tiny.write(self.root / "one.ipynb", *self.cells.values())

    def build(self, progress=None):
        self.said = []
        entry = build(self.root, solutions=False, progress=progress or self.said.append)
        self.files = contents(entry.parent)
        return self.files

    def rebuild(self):
        """Build, compare with a first build, and return the pages that were read."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LINMODLIB_CACHE", str(self.root.with_name("cold")))
            first = self.build()
            shutil.rmtree(self.root.with_name("cold"))
        self.build()
        assert [n for n in first | self.files if first.get(n) != self.files.get(n)] == []
        return self.read()

    def read(self):
        return {line.split()[-1] for line in self.said if line.startswith("  reading")}


ALL = {"intro", "one", "two"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("rebuilding"))


def test_new_prose_and_figures_cost_one_page(site):
    site.edit(
        prose=text("Other words,\n\non [$z$](two.ipynb)."),
        figure=showing({"image/png": picture("blue")}),
    )
    assert site.rebuild() == {"one"}
    assert b"Other words" in site.files["one.html"]
    files = site.files
    assert site.build() == files and site.read() == set()


@pytest.mark.parametrize(
    "change",
    [
        {"title": text("# First")},
        {"term": text(ONE["term"].source.replace("Section", "Part"))},
        {"prose": text("$$ z = 1 $$ (earlier)")},
        {"glue": glued("5.5")},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_other_pages_show_is_renewed(site, change):
    before = site.files["two.html"]
    site.edit(**change)
    assert site.rebuild() == ALL and any("other pages" in line for line in site.said)
    assert site.files["two.html"] != before


def test_a_change_to_anything_but_a_page_starts_afresh(site, monkeypatch):
    def append(name, line):
        with (site.root / name).open("a") as file:
            file.write(line)

    for change in (
        lambda: append("data.csv", "2"),
        lambda: append("_config.yml", "linmodlib: {release_solutions: true}"),
        lambda: monkeypatch.setattr(rebuilding, "library_state", lambda: "another release"),
        lambda: monkeypatch.setattr(rebuilding, "date", SimpleNamespace(today=lambda: date.max)),
    ):
        change()
        site.build()
        assert site.read() == ALL


def test_the_buttons_follow_the_repository(tmp_path, monkeypatch):
    root = write_course(tmp_path, {"one": [text("# One")]})
    for name in ("owner/first", "owner/moved"):
        monkeypatch.setenv("GITHUB_REPOSITORY", name)
        assert name.encode() in contents(build(root).parent)["one.html"]


def test_a_release_day_brings_the_solutions_and_going_back_leaves_no_trace(tmp_path, monkeypatch):
    answer = showing({"image/png": picture("blue"), "text/plain": "okapi"})
    answer.metadata.tags = ["solution"]
    settings = {"release_solutions": {"one": "2030-01-02"}}
    root = write_course(
        tmp_path, {"one": [ONE["title"], ONE["exercise"], answer]}, linmodlib=settings
    )
    sites = []
    for day in (date(2030, 1, 1), date(2030, 1, 2), date(2030, 1, 1)):
        monkeypatch.setattr("linmodlib.course.build.date", SimpleNamespace(today=day.replace))
        sites.append(contents(build(root, solutions=False).parent))
    assert [b"okapi" in b"".join(files.values()) for files in sites] == [False, True, False]
    assert sites[0] == sites[2]


def test_a_warning_is_repeated_and_an_interrupted_build_is_not_built_on(site):
    def interrupt(message):
        if "writing" in message:
            raise KeyboardInterrupt

    site.edit(more=text("#### Too deep\n\n###### By far", "not-solution"))
    for _ in range(2):
        site.build()
        assert any("Non-consecutive" in message for message in site.said)
    site.edit(more=text("Fine.", "not-solution"))
    site.build()
    site.edit(more=text("Finer.", "not-solution"))
    with pytest.raises(KeyboardInterrupt):
        site.build(progress=interrupt)
    assert b"Finer." in site.build()["one.html"] and site.read() == ALL


def test_a_course_with_an_extension_of_its_own_is_built_afresh(tmp_path):
    sphinx = {"extra_extensions": ["sphinx.ext.todo"]}
    root, said = write_course(tmp_path, {"one": [text("# One")]}, sphinx=sphinx), []
    build(root)
    build(root, progress=said.append)
    assert sum("reading" in line for line in said) == 2


def test_the_next_command_reuses_the_last_ones_work(tmp_path):
    """Each process orders its sets in its own way, which must not look like a change."""
    notes = {f"note{number}.md": f"Note {number}." for number in range(6)}
    included = "\n\n".join(f"```{{include}} {name}\n```" for name in notes)
    root = write_course(tmp_path, {"one": [text("# One"), text(included)]}, notes)
    build(root)
    (root / "intro.md").write_text("# Welcome\n\nAgain.")
    command = [sys.executable, "-m", "linmodlib.course", "build", root]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"}, text=True)
    assert [line for line in said.splitlines() if "reading" in line] == ["  reading [100%] intro"]


def test_the_other_edition_and_a_removed_page_leave_no_trace(tmp_path, monkeypatch):
    chapters = {"one": [ONE["title"], ONE["exercise"], ONE["answer"]], "two": [text("# Zebu")]}
    root = write_course(tmp_path / "course", chapters)
    assert b"okapi" in contents(build(root).parent)["one.html"]
    assert b"Zebu" in contents(build(root, solutions=False).parent)["one.html"]
    toc = yaml.safe_load((root / "_toc.yml").read_text())
    (root / "_toc.yml").write_text(yaml.safe_dump(toc | {"chapters": toc["chapters"][:1]}))
    rebuilt = contents(build(root, solutions=False).parent)
    assert not any(word in content for word in (b"okapi", b"Zebu") for content in rebuilt.values())
    monkeypatch.setenv("LINMODLIB_CACHE", str(tmp_path / "cold"))
    assert rebuilt == contents(build(root, solutions=False).parent)
