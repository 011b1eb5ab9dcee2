"""What works in the author's JupyterLab reaches the reader, or the build says what it dropped."""

import unicodedata

import nbformat
import pytest
from editions import contents, write_course
from nbformat.v4 import new_output
from tiny import code, notebook, text

from linmodlib.course.build import build
from linmodlib.course.run.refresh import refresh
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.links import Links
from linmodlib.course.source.markup import page_title
from linmodlib.course.source.project import CourseError, load_course


def handed_out(root, name="week.ipynb", **options):
    return nbformat.read(build(root, "notebooks", **options) / name, 4)


def edit(path, change):
    page = nbformat.read(path, 4)
    change(page)
    nbformat.write(page, path)


def test_a_comment_in_code_is_no_title():
    assert page_title(notebook(text("```r\n# fit it\n```\n\nReal *one*\n==="))) == "Real *one*"


@pytest.mark.parametrize(
    ("written", "followed"),
    [
        ("[a](b.md#The-end)", "[a](b.ipynb#The-end)"),
        ("[a](b) [c](B.md 'title') [d](/b.md)", "[a](b.ipynb) [c](b.ipynb 'title') [d](b.ipynb)"),
        ("[a][k]\n\n[k]: b.md", "[a][k]\n\n[k]: b.ipynb"),
        ('<a href="b.md">a</a>', '<a href="b.ipynb">a</a>'),
        ("{doc}`a <b>` {doc}`gone`", "[a](b.ipynb) gone"),
        ("[*a*](gone.md), [c](gone)", "*a*, c"),
        ("`[a](b.md)` [c](label) [d](https://example.org/b.md) [e](#b)", None),
    ],
)
def test_links_follow_their_pages(tmp_path, written, followed):
    (tmp_path / "gone.md").touch()
    links = Links(tmp_path / "a.md", tmp_path, {tmp_path / "b.md": tmp_path / "b.ipynb"})
    (cell,) = links.followed(notebook(text(written)), plain=True).cells
    assert cell.source == (followed or written)


def test_the_sentences_that_point_to_a_dropped_chapter_are_listed(tmp_path):
    prose = (
        "# Week\n\nFirst. As [the blocks](gone.ipynb#Why) showed,\nit is 2.5. See [us](intro.md)."
    )
    said = []
    build(write_course(tmp_path, {"week": [text(prose)]}), "notebooks", progress=said.append)
    (listed,) = [message.split("\n")[1:] for message in said if "still point" in message]
    assert listed == ["  week.ipynb: As [the blocks](gone.ipynb#Why) showed, it is 2.5."]


def test_the_contents_may_spell_a_name_as_macos_would(tmp_path):
    name = unicodedata.normalize("NFD", "été")
    root = write_course(tmp_path, {name: []}, {"_toc.yml": "format: jb-book\nroot: Été\n"})
    assert load_course(root).toc["root"] == f"{name}.ipynb"


def test_a_missing_picture_fails_a_strict_build(tmp_path):
    root = write_course(tmp_path, {"week": [text('<center><img src="plan.png"></center>')]})
    with pytest.raises(CourseError, match=r"the picture plan\.png is not in the course"):
        build(root, "notebooks", strict=True)


def test_a_chapter_alone_on_the_site_with_the_files_in_its_html(tmp_path):
    frame = code("frame", prints="")
    frame.outputs = [new_output("display_data", {"text/html": '<iframe src="map.html"></iframe>'})]
    prose = '# Week\n\n<p><a href="data/Trial.csv">Data</a></p>\n\nSee [the other](other.ipynb).'
    chapters = {"week": [text(prose), frame], "other": [text("**Solution.** Untagged")]}
    root = write_course(tmp_path, chapters, {"data/trial.csv": "1", "map.html": "2"})
    entry = build(root / "week.ipynb", solutions=False, strict=True)
    site = contents(entry.parent)
    assert entry.parent == root / "_build" / "week-html" and "other.html" not in site
    assert b"See the other." in site["week.html"]
    assert (site["data/Trial.csv"], site["map.html"]) == (b"1", b"2")


def test_outputs_follow_the_code_and_the_files_that_it_runs(tmp_path):
    def printed():
        said = []
        page = handed_out(root, progress=said.append)
        assert page.metadata.kernelspec.name == "python3"
        return page.cells[-1].outputs[0].text.strip(), "Running week.ipynb" in said

    cells = [code("%run helpers.py\nprint(x)")]
    root = write_course(tmp_path, {"week": cells}, {"helpers.py": "x = 1"})
    edit(root / "week.ipynb", lambda page: page.metadata.kernelspec.update(name="conda-env-mine"))
    refresh(root)
    assert printed() == ("1", False)
    (root / "helpers.py").write_text("x = 2")
    assert printed() == ("2", True)
    assert (root / "_build/notebooks/helpers.py").read_text() == "x = 2"
    (root / "helpers.py").write_text("x = 1")
    edit(root / "week.ipynb", lambda page: page.cells[0].update(source="print(3)"))
    assert printed() == ("3", True)


def test_outputs_that_refresh_did_not_store_are_confirmed_or_reported(tmp_path):
    root = write_course(tmp_path, {"week": []})
    nbformat.write(notebook(code("print('new')", prints="old")), root / "week.ipynb")
    assert handed_out(root).cells[-1].outputs[0].text == "new\n"
    nbformat.write(notebook(code("import elsewhere", prints="old")), root / "week.ipynb")
    said = []
    assert handed_out(root, progress=said.append).cells[-1].outputs[0].text == "old\n"
    assert any("WARNING: showing stored outputs" in message for message in said)


def test_an_edited_notebook_that_may_not_be_run_is_reported(tmp_path):
    cells = [code("print(1)", prints="1")]
    root = write_course(tmp_path, {"week": cells}, execute={"execute_notebooks": "off"})
    edit(root / "week.ipynb", lambda page: page.cells[0].update(source="print(2)"))
    with pytest.raises(CourseError, match="has changed since"):
        handed_out(root, strict=True)


def test_the_settings_limit_a_cells_time(tmp_path):
    cells = [code("import time; time.sleep(60)")]
    with pytest.raises(CourseError, match="more than 1 seconds"):
        handed_out(write_course(tmp_path, {"week": cells}, execute={"timeout": 1}))


def test_a_markdown_download_keeps_its_front_matter_and_its_code_cells(tmp_path):
    top = "---\nauthors:\n- name: A\ndate: 2027-01-02\n---\n\n# Sheet\n\n"
    sheet = top + "````{code-cell}\n:tags: [hide-input]\n# a comment\nx = '```'\n````\n"
    files = {"intro.md": top + "{download}`sheet.md`", "sheet.md": sheet}
    root = write_course(tmp_path, {"week": [text("# Week")]}, files)
    folder = build(root, "notebooks", solutions=False)
    page = read_notebook(folder / "sheet.md")
    assert page.metadata == {"authors": [{"name": "A"}], "date": "2027-01-02"}
    assert page.cells[-1].source == "# a comment\nx = '```'"
    assert page.cells[-1].metadata.tags == ["hide-input"]
    assert nbformat.read(folder / "intro.ipynb", 4).metadata.date == "2027-01-02"
