"""Practice on the site, in the hand-out and in the PDF, and what it must leave out of them."""

import os
import subprocess
import sys

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import PHONE, visit
from editions import contents, readable, write_course
from playwright.sync_api import expect
from quiz.samples import PLOTTED, QUARTER, quarter_in, write_text
from tiny import code, text

from linmodlib.course.build import build
from linmodlib.course.check import check
from linmodlib.course.cli import main
from linmodlib.course.quiz.typesetting import mathml
from linmodlib.course.render import pdf
from linmodlib.course.run.refresh import refresh
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.project import CourseError

IMPORT = "from linmodlib.course.quiz import practice\n"
CALL = IMPORT + 'practice("questions/one/quarter.md", "questions/one/plot.md")'
QUESTIONS = {
    "lectures/questions/one/quarter.md": QUARTER.replace("<!-- okapi -->", "<!-- quagga -->"),
    "lectures/questions/one/plot.md": PLOTTED,
    "lectures/questions/one/exam.md": QUARTER.replace("okapi", "quagga"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        text("# One\n\n## Practice"),
        code(CALL + '\n# practice("questions/one/exam.md")', prints=""),
        text("## Exercises"),
        text("### Exercise 1: More", "exercise"),
        code('practice("questions/one/exam.md")', "solution", prints=""),
    ]
    return write_course(tmp_path_factory.mktemp("practice"), {"lectures/one": cells}, QUESTIONS)


@pytest.fixture(scope="module")
def site(course):
    return build(course, solutions=False, strict=True).parent


@pytest.fixture
def box(site, browser):
    """The first question, opened by keyboard on a phone, from files and with no server."""
    permissions = ["clipboard-read", "clipboard-write"]
    with visit(
        browser, f"{site.as_uri()}/", "lectures/one.html", PHONE, permissions=permissions
    ) as page:
        box = page.locator(".linmodlib-question").first
        box.locator("summary").press("Enter")
        box.get_by_role("textbox").wait_for()
        yield box


def answer(box, typed):
    box.get_by_role("textbox").fill(typed)
    box.page.keyboard.press("Enter")
    return box.locator(".verdict").first.inner_text()


def test_right_wrong_a_named_mistake_and_new_data(box):
    right = quarter_in(box.inner_text())
    for typed in (
        f"{right:.3g}",
        f"{right:.2e}",
        f" {right:.4f}".replace(".", ",").replace("-", "−"),
    ):
        assert answer(box, typed) == "Right."
    assert answer(box, f"{right * 1.02}") == "Not yet. Try again, or open the solution."
    assert f"{-right:.4g} lacks the sign" in answer(box, f"{-right:.3g}")
    assert "Type one number" in answer(box, "")

    expect(box.get_by_text("Divide, okapi")).to_be_hidden()
    box.get_by_text("Worked solution").press("Enter")
    expect(box.get_by_text(f"to get −{-right:.4g}")).to_be_visible()
    box.get_by_role("button", name="New data").press("Enter")
    expect(box.get_by_text("Divide, okapi")).to_be_hidden()
    assert answer(box, f"{right:.3g}") != "Right."
    assert answer(box, f"{quarter_in(box.inner_text()):.3g}") == "Right."


def test_options_work_by_keyboard_and_the_box_is_accessible(box):
    verdict = box.locator(".verdict").last
    box.get_by_role("radio", name="#2").press("Space")
    box.page.keyboard.press("Enter")
    expect(verdict).to_contain_text("That is a set")
    box.page.keyboard.press("ArrowDown")
    expect(verdict).to_be_empty()
    box.page.keyboard.press("Tab")
    box.page.keyboard.press("Enter")
    expect(verdict).to_have_text("Right.")
    assert box.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    audit = Axe().run(box.page, ".linmodlib-question", {"preload": 0})  # it cannot fetch files
    assert audit.response["violations"] == []


def test_the_data_are_copied_and_downloaded(box):
    x = -4000 * quarter_in(box.inner_text())
    with box.page.expect_download() as started:
        box.get_by_role("link", name="Download CSV").click()
    assert started.value.suggested_filename == "quarter.csv"
    assert started.value.path().read_text().startswith(f"dose,x\nNone,{x:.3f}\n")
    box.get_by_role("button", name="Copy as Python").click()
    expect(box.get_by_text("Copied.")).to_be_visible()
    exec(box.page.evaluate("navigator.clipboard.readText()"), names := {})
    assert names["data"].to_numpy().tolist() == [["None", pytest.approx(x)], ['a "b", c\\', 1.5]]


def test_a_page_holds_no_variant_until_one_is_opened(site):
    page = (site / "lectures/one.html").read_text("utf-8")
    assert "okapi" not in page
    assert "import practice" not in page
    assert 'src="../_static/practice' not in page


@pytest.fixture(scope="module")
def handout(course):
    return build(course, "notebooks", solutions=False)


def test_only_included_questions_reach_students(site, handout):
    for folder in (site, handout):
        everything = "\n".join(readable(*file) for file in contents(folder).items())
        assert "okapi" in everything
        assert "quagga" not in everything


def test_the_hand_out_needs_none_of_the_books_tools(handout):
    absent = ["sphinx", "myst_nb", "myst_parser", "jupyter_book", "sphinx_external_toc", "nbval"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}))\n{CALL}\n"
        "from linmodlib.course.quiz.widget import *\n"
        "print(script('q', read_question(Path('questions/one/quarter.md')), [1]))"
    )
    run = [sys.executable, "-c", program]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert b"lacks the sign" in subprocess.check_output(
        run, cwd=handout / "lectures", env=environment
    )


def test_a_stored_notebook_has_the_titles_alone_and_passes_the_check(tmp_path):
    cells = [text("# One"), code(CALL)]
    chapter = write_course(tmp_path, {"lectures/one": cells}, QUESTIONS) / "lectures/one.ipynb"
    refresh(chapter)
    assert chapter.stat().st_size < 2500
    notebook = read_notebook(chapter)
    assert "A plot" in notebook.cells[1].outputs[0].data["text/html"]
    # As a person's Jupyter leaves it.
    live = nbformat.v4.new_output("display_data", {"application/javascript": "practise()"})
    notebook.cells[1].outputs.append(live)
    nbformat.write(notebook, chapter)
    assert check(chapter) == []


def test_setting_a_practice_question_for_credit_is_pointed_out(course, tmp_path, capsys):
    own = write_text(course / "lectures/questions/two/quarter.md", QUARTER)
    for question, public in [(own, False), (course / "lectures/questions/one/quarter.md", True)]:
        options = ["--format", "moodle", "--variants", "1", "--output", str(tmp_path)]
        assert main(["quiz", str(question), *options]) == 0
        assert ("one.ipynb includes quarter as practice" in capsys.readouterr().out) == public


def test_hiding_the_call_does_not_take_its_questions_from_students(tmp_path):
    removed = code(IMPORT + 'practice("questions/one/exam.md")', "remove-cell", prints="")
    cells = [text("# One"), code(CALL, "remove-input", prints=""), removed]
    root = write_course(tmp_path, {"lectures/one": cells}, QUESTIONS)
    folder = build(root, "notebooks", solutions=False)
    assert sorted(path.stem for path in folder.glob("lectures/**/*.md")) == ["plot", "quarter"]


def test_a_pattern_cannot_make_questions_public(tmp_path):
    cells = [text("# One"), code(IMPORT + 'practice(*["questions/one/exam.md"])', prints="")]
    with pytest.raises(CourseError, match="name each question in full"):
        build(write_course(tmp_path, {"lectures/one": cells}, QUESTIONS), solutions=False)


def test_the_pdf_prints_one_variant_with_answers_at_the_back(tmp_path, program, monkeypatch):
    program("xelatex")
    calls = {"one": CALL, "two": IMPORT + 'practice("questions/one/exam.md")'}
    chapters = {
        f"lectures/{x}": [text(f"# {x}"), code(call, prints="")] for x, call in calls.items()
    }
    write = pdf.write

    def write_and_split(job):
        pdf.split(job, book := write(job), tmp_path / "cut")
        return book

    monkeypatch.setattr(pdf, "write", write_and_split)
    course = write_course(tmp_path / "course", chapters, QUESTIONS)
    book = build(course, "pdf", solutions=False, strict=True)
    whole, one, two = (
        readable(file.name, file.read_bytes())
        for file in [book, *sorted(tmp_path.glob("cut/lectures/*.pdf"))]
    )
    assert whole.index("okapi") > whole.rindex("Which is a formula?")
    assert "quagga" in two and "quagga" not in one and "okapi" not in two
    chapter, _, back = one.rpartition("Practice 1: A quarter")
    assert "okapi" not in chapter
    assert "Which is a formula?" in chapter
    assert f"−{-quarter_in(chapter):.4g}" in back
    assert "lacks the sign" in back


def test_a_subscript_stands_beside_an_accented_symbol():
    assert mathml(r"\bar y_1^2", False).startswith("<math><msubsup><mover")
    assert "<munderover>" in mathml(r"\sum_1^n", True)
