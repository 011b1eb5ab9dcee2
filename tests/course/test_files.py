"""A hand-out has the files that its pages name in full or its settings list, and no others."""

import unicodedata

import pytest
from editions import contents, write_course
from nbformat.v4 import new_notebook
from quiz.samples import QUARTER
from tiny import code, text

from linmodlib.course.build import build
from linmodlib.course.source.files import FileFinder
from linmodlib.course.source.project import CourseError

FILES = ["data/a.csv", "data/b é.csv", "data/marks.xlsx", "a.csv", "fig 1.png", "tools.py", "x.md"]
FILES += ["kit/__init__.py", "kit/plots.py", "lectures/questions/one/key.csv"]
DATA = {"data/s01.csv": "1", "data/s02.csv": "2", "data/marks.csv": "okapi"}
BY_PATTERN = code('open(f"data/{student}.csv")', prints="")


@pytest.fixture
def finder(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return FileFinder(tmp_path)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (code("read('data/a.csv')"), ["data/a.csv"]),
        (code('read("./data/../data/b é.csv")'), ["data/b é.csv"]),
        (code('read(Path("data") / "b é.csv")'), ["data/b é.csv"]),
        (code(unicodedata.normalize("NFD", 'read("Data/B É.csv")')), ["data/b é.csv"]),
        (code('read(f"data/{name}.csv"); Path("data").glob("*.xlsx")'), []),
        (code('plot(label="data"); print("*", f"{x}", "y ~ a*b")'), []),
        (code('x = 1  # not "data/marks.xlsx"'), []),
        (code('read("lectures/questions/one/key.csv")'), []),
        (code("from tools import f"), ["tools.py"]),
        (code("from kit import plots"), ["kit/__init__.py", "kit/plots.py"]),
        (code("%run -i tools\n!head 'data/b é.csv'"), ["tools.py", "data/b é.csv"]),
        (code("%%time\nread('a.csv')"), ["a.csv"]),
        (code("trial <- read.csv('a.csv') |> f(x$y)"), ["a.csv"]),
        (text("![A figure](fig%201.png)"), ["fig 1.png"]),
        (text("```{figure} fig 1.png\n```"), ["fig 1.png"]),
        (text('<center><img src="fig 1.png"></center>'), ["fig 1.png"]),
        (text("Words.", slide_text="![](<fig 1.png>)"), ["fig 1.png"]),
        (text("[the data](data/a.csv), [a chapter](x.md)"), ["data/a.csv"]),
        (text("Never share `[marks](data/marks.xlsx)`, or a.csv either"), []),
        (text("{download}`a page <x.md>`"), ["x.md"]),
    ],
)
def test_files_named_in_full(tmp_path, finder, cell, expected):
    page = new_notebook(cells=[cell])
    found = finder.in_text(page, tmp_path) | finder.in_code(page, tmp_path)
    assert set(map(finder.stored, found)) == {tmp_path / name for name in expected}


@pytest.mark.parametrize(
    "source",
    [
        'read(f"data/{name}.xlsx")',
        'read("data/" + name + ".xlsx")',
        'read("data/%s.xlsx" % name)',
        'read("data/{}.xlsx".format(name))',
        'read(os.path.join("data", name))',
        'Path("data").glob("*.xlsx")',
        'os.listdir("data")',
        'DATA = Path("data")\nread(DATA / name)',
        'DATA = Path("data")\nlist(DATA.iterdir())',
    ],
)
def test_names_that_are_put_together(tmp_path, finder, source):
    page = new_notebook(cells=[code(line) for line in source.split("\n")])
    fitting = finder.by_pattern(page, tmp_path).values()
    assert tmp_path / "data/marks.xlsx" in set().union(*fitting)


def handed_out(root, **options):
    files = contents(build(root, "notebooks", solutions=False, **options))
    return [name for name in files if name.endswith(".csv")]


def test_a_pattern_stops_the_hand_out_and_sends_nothing_to_the_teachers(tmp_path):
    root = write_course(tmp_path, {"week": [BY_PATTERN]}, DATA)
    with pytest.raises(
        CourseError, match=r"week.ipynb names data/\*.csv, which may be 'data/marks"
    ):
        handed_out(root)
    assert not (build(root, "notebooks") / "data").exists()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"hand_out": ["data/s01.csv"]}, ["data/s01.csv"]),
        ({"hand_out": "data/s*.csv"}, ["data/s01.csv", "data/s02.csv"]),
        ({"hand_out": ["data"], "keep_back": ["data/marks.csv"]}, ["data/s01.csv", "data/s02.csv"]),
        ({"keep_back": ["data"]}, []),
    ],
)
def test_the_settings_decide_and_the_build_lists_what_goes_out(tmp_path, settings, expected):
    said = []
    root = write_course(tmp_path, {"week": [BY_PATTERN]}, DATA, linmodlib=settings)
    assert handed_out(root, progress=said.append) == expected
    assert [line.strip() for line in "\n".join(said).split("\n") if ".csv" in line] == expected


def test_a_listed_folder_goes_without_what_only_a_solution_or_hidden_code_names(tmp_path):
    cells = [code("'data/s02.csv'", "remove-cell", prints="")]
    cells += [code("'data/marks.csv'", "solution", prints="")]
    root = write_course(tmp_path, {"week": cells}, DATA, linmodlib={"hand_out": ["data"]})
    assert handed_out(root) == ["data/s01.csv"]


def test_a_mistyped_file_in_the_settings(tmp_path):
    root = write_course(tmp_path, {"week": []}, DATA, linmodlib={"hand_out": ["data/s1.csv"]})
    with pytest.raises(CourseError, match=r"Did you mean 'data/s0\d.csv'"):
        handed_out(root)


def test_a_file_goes_out_under_the_name_that_the_code_uses(tmp_path):
    root = write_course(tmp_path, {"week": [code("open('data/S01.CSV')", prints="")]}, DATA)
    assert (build(root, "notebooks") / "data/S01.CSV").read_text() == "1"


def test_questions_never_go_out(tmp_path):
    question = {"lectures/questions/week/one.md": "okapi"}
    link = text("{download}`lectures/questions/week/one.md`")
    settings = {"hand_out": ["lectures"], "release_solutions": True}
    root = write_course(tmp_path, {"lectures/week": [], "a": [link]}, question, linmodlib=settings)
    files = contents(build(root, "notebooks", solutions=False))
    assert [name for name in files if b"okapi" in files[name]] == []
    with pytest.raises(CourseError, match="never go out"):
        build(root / "lectures/questions/week/one.md", "notebooks")


def test_code_that_needs_hidden_code_is_reported(tmp_path):
    hidden = code("truth = x = sum = 3", "remove-cell", prints="")
    cells = [hidden, code("print(truth, sum, lambda x: x)", prints="3")]
    with pytest.raises(CourseError, match="hidden code defines 'truth', so"):
        handed_out(write_course(tmp_path, {"week": cells}), strict=True)


@pytest.mark.parametrize("entry", ["lectures/*/private", "lectures/Questions/Private"])
def test_a_folder_is_kept_back_however_it_is_listed_and_whatever_names_its_files(tmp_path, entry):
    question = QUARTER.replace("okapi_x = ", "Path('private') / 'a.csv', 'b.csv'\nokapi_x = ")
    files = {"q.md": question, "private/a.csv": "1", "b.csv": "2"}
    files = {f"lectures/questions/{name}": content for name, content in files.items()}
    call = "from linmodlib.course.quiz import practice\npractice('questions/q.md')"
    cells = [code(call, prints=""), code("open('data/private/marks.csv')", prints="")]
    root = write_course(
        tmp_path,
        {"lectures/week": cells},
        files | {"lectures/data/private/marks.csv": "3"},
        linmodlib={"keep_back": [entry, "lectures/data/*"]},
    )
    handed_out = contents(build(root, "notebooks", solutions=False))
    assert [name for name in handed_out if name.endswith(".csv")] == ["lectures/questions/b.csv"]
