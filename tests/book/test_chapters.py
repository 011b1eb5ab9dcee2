"""Every page of the book is current, quotes its numbers correctly and keeps the conventions."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from linmodlib.course.check import check
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.project import load_course

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page
    for pattern in ("book/*.md", "book/*.ipynb", "lectures/*.ipynb")
    for page in ROOT.glob(pattern)
)
NOTEBOOKS = [page for page in PAGES if page.suffix == ".ipynb"]
CHAPTERS = [p for p in NOTEBOOKS if p.parent.name == "lectures" and p.stem != "your_own_data"]
LECTURES = [page for page in NOTEBOOKS if page.parent.name == "lectures"]
GENERATED = ("api.md", "textbook.md")  # the build writes their anchors, and checks links to them
CAPTION = r'<a id="fig-[\w-]+"></a>\*\*Figure \d+\.\*\* .+'


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=[page.stem for page in pages])


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


@cache
def prose(page):
    cells = read_notebook(page).cells
    text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"(?s)```.*?```", "", text)


def figures(cell):
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def test_the_contents_list_every_page():
    assert sorted(load_course(ROOT).pages) == [page.resolve() for page in PAGES]


@each(PAGES)
def test_outputs_are_current_and_quoted_correctly(page):
    assert check(page) == []


@cache
def tokens(page):
    return MarkdownIt().parse(prose(page))


def places(page):
    """The fragments that Jupyter knows: each heading with hyphens for spaces, and each anchor."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    anchors = re.findall(r'<a id="(.*?)">', prose(page))
    return {*(re.sub(r"[`*]", "", heading).replace(" ", "-") for heading in headings), *anchors}


@each(PAGES)
def test_links_lead_to_files_and_their_sections(page):
    """The build cannot tell a mistyped link from one to a chapter that was left out."""
    inline = (child for token in tokens(page) for child in token.children or [])
    links = [unquote(child.attrs["href"]) for child in inline if child.type == "link_open"]
    lost = []
    for link in links:
        name, _, fragment = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        if ":" in name or target.name in GENERATED:
            continue
        if not target.is_file() or (fragment and fragment not in places(target)):
            lost.append(link)
    assert lost == []


@each(NOTEBOOKS)
def test_markup_is_what_a_plain_jupyter_renderer_can_show(page):
    text = prose(page)
    assert len(re.findall(r"(?m)^# ", text)) == 1
    assert not re.findall(r"(?m)^[> ]*:::|\{[a-z:]+\}`[^`\s]|\\label\b|\\newcommand", text)
    # Jupyter would typeset the > at the start of each line.
    assert not [line for line in text.split("\n") if line[:1] == ">" and line.count("$$") % 2]
    assert text.count(r"\tag{") == text.count('<a id="eq-')


@each(NOTEBOOKS)
def test_each_figure_has_alt_text_and_a_numbered_caption(page):
    cells = read_notebook(page).cells
    for cell, caption in zip(cells, [*cells[1:], cells[-1]], strict=True):
        if figures(cell):
            assert len(figures(cell)) == 1, cell.source
            assert cell.metadata.get("mystnb", {}).get("image", {}).get("alt"), cell.source
            assert re.fullmatch(CAPTION, caption.source), cell.source


@each(NOTEBOOKS)
def test_folded_code_is_folded_in_jupyter_too(page):
    for cell in read_notebook(page).cells:
        if tagged(cell, "hide-input"):
            assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.source


@each(NOTEBOOKS)
def test_no_output_is_a_warning_or_a_raw_repr(page):
    for cell in read_notebook(page).cells:
        for output in cell.get("outputs", []):
            text = output.get("text") or output.get("data", {}).get("text/plain", "")
            assert output.get("name") != "stderr", text
            assert not re.search(r"np\.(float|int)64\(|<Axes| at 0x", text), text


@each(CHAPTERS)
def test_a_chapter_has_goals_figures_and_a_summary(page):
    sections = re.findall(r"(?m)^## (.*)", prose(page))
    assert {"Learning goals", "Summary"} <= set(sections)
    assert sections[-2:] == ["Exercises", "Solutions"]
    assert sum(len(figures(cell)) for cell in read_notebook(page).cells) >= 6


@each(LECTURES)
def test_a_chapter_has_a_plan_a_slider_a_deck_and_further_reading(page):
    cells = read_notebook(page).cells
    assert "> **First reading**" in prose(page)
    assert "## Further reading" in prose(page)
    assert "../book/glossary.md#" in prose(page)
    assert any("linmodlib_slider" in figure.metadata for cell in cells for figure in figures(cell))
    assert sum(tagged(cell, "slide") for cell in cells) >= 10


@each(LECTURES)
def test_a_chapter_includes_its_three_or_more_practice_questions(page):
    questions = sorted((page.parent / "questions" / page.stem).glob("*.md"))
    code = "".join(cell.source for cell in read_notebook(page).cells if "practice(" in cell.source)
    assert len(questions) >= 3
    assert [path.name for path in questions if path.name not in code] == []


@each(CHAPTERS)
def test_each_of_six_or_more_exercises_has_a_tagged_solution(page):
    cells = read_notebook(page).cells
    starts = [index for index, cell in enumerate(cells) if tagged(cell, "exercise")]
    assert len(starts) >= 6
    for number, start in enumerate(starts, 1):
        assert cells[start].source.startswith(f"### Exercise {number}: ")
        assert tagged(cells[start + 1], "your-answer")
        assert not cells[start + 1].source
        assert cells[start + 2].source == f"[Solution {number}](#Solution-{number})"
        # JupyterLab folds the cells after a heading, but not the rest of the heading's own cell.
        (heading,) = (cell for cell in cells if cell.source == f"### Solution {number}")
        assert heading.metadata["jp-MarkdownHeadingCollapsed"]
    for cell in cells[starts[0] :]:
        assert sum(tagged(cell, tag) for tag in ("exercise", "your-answer", "solution")) == 1
