"""The Sphinx extension, on a small book built by plain Jupyter Book."""

import subprocess
from base64 import b64decode
from io import BytesIO

import pytest
from browsing import PHONE, visit
from bs4 import BeautifulSoup
from PIL import Image, ImageColor
from sample import VALUES, jupyter_book, picture, write_sample

from benchmarks.speed.servers import serve
from linmodlib.course.sphinx.repository import find_repository


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def html(source):
    return jupyter_book(source, source) / "html"


@pytest.fixture(scope="module")
def site(html):
    with serve(html) as address:
        yield address


def first_page(html):
    return BeautifulSoup((html / "first.html").read_text(encoding="utf-8"), "html.parser")


def test_links_to_omitted_chapters_become_text(html):
    article = first_page(html).article
    assert [a["href"] for a in article.select("p a")] == ["second.html"]
    assert "the <em>dropped</em> one" in str(article)
    assert "and the deleted one." in article.text


def test_a_solution_is_folded_whole_and_is_not_in_the_contents(html):
    page = first_page(html)
    (solution,) = page.select(".linmodlib-solution details")
    assert all(part in solution.text for part in ("Carry the one", "Another way", "# R", "42"))
    assert "Think" not in solution.text
    contents = [link.text for link in page.select(".bd-sidebar-secondary .toc-entry > a")]
    assert contents == ["Exercises", "Exercise 1: Sums", "Exercise 2: Open"]
    assert len(page.select("section.linmodlib-exercise")) == 2


def second_page(html):
    return BeautifulSoup((html / "apparatus.html").read_text(encoding="utf-8"), "html.parser")


def test_a_labelled_blockquote_becomes_a_box_and_others_stay(html):
    page = second_page(html).article
    assert [title.text for title in page.select("p.admonition-title:not(summary p)")] == [
        "The rule",
        "In R",
    ]
    assert "It holds." in page.select_one(".admonition.important").text
    assert page.select_one(".admonition.in-r pre").text.strip() == "x <- 1"
    assert [quote.text.strip() for quote in page.select("blockquote")] == ["Note: in passing."]


def test_links_land_on_headings_figures_and_equations(html):
    page = second_page(html).article
    targets = [link["href"] for link in page.select("p a")]
    assert targets == ["#fig-colour", "#eq-sum", "#scheffe-s-way", "first.html#exercise-1-sums"]
    assert page.find(id="fig-colour").img
    assert page.select_one(".linmodlib-caption").text == "Figure 1. Green."
    equation = page.select_one(".linmodlib-equation")
    assert equation.text.strip().endswith("(1)")
    assert "tag" not in equation.text
    assert page.find(id="eq-sum") in [equation, *equation.descendants, equation.previous_sibling]


def test_latex_has_the_solution_unfolded_and_one_still(source, tmp_path):
    latex = jupyter_book(source, tmp_path, "--builder", "latex") / "latex"
    (tex,) = latex.glob("*.tex")
    source = tex.read_text(encoding="utf-8")
    assert "Carry the one" in source
    for name in ("fig-colour", "eq-sum"):
        assert rf"\label{{\detokenize{{apparatus:{name}}}}}" in source
    assert [png.read_bytes() for png in latex.glob("*.png")] == [b64decode(picture("green"))]


def test_a_solution_opens_by_keyboard(browser, site):
    with visit(browser, site, "first.html") as page:
        answer = page.get_by_text("Carry the one")
        assert not answer.is_visible()
        page.locator(".linmodlib-solution summary").press("Enter")
        assert answer.is_visible()


def test_the_slider_moves_by_keyboard_after_the_connection_is_lost(browser, site):
    with visit(browser, site, "first.html") as page:
        page.wait_for_load_state("networkidle")
        page.context.set_offline(True)
        slider = page.get_by_role("slider", name="Gap <i> & size")
        for key, position, colour in (("ArrowRight", 2, "blue"), ("Home", 0, "red")):
            slider.press(key)
            assert slider.get_attribute("aria-valuetext") == VALUES[position]
            assert page.inner_text(".linmodlib-slider-value") == VALUES[position]
            shot = Image.open(BytesIO(page.get_by_alt_text("A colour").screenshot()))
            assert shot.convert("RGB").getpixel((50, 50)) == ImageColor.getrgb(colour)
        page.emulate_media(media="print")
        assert not slider.is_visible()
        assert page.get_by_alt_text("A colour").is_visible()


def test_wide_maths_scrolls_by_keyboard_on_a_phone(browser, site):
    with visit(browser, site, "first.html", PHONE) as page:
        page.locator("div.math[tabindex='0']").press("ArrowRight")
        page.wait_for_function("document.querySelector('div.math').scrollLeft > 0")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_there_are_no_launch_buttons_when_the_repository_is_unknown(html):
    assert not first_page(html).select("a[href*='mybinder'], a[href*='github']")


def test_launch_buttons_lead_to_the_repository_being_built(source, tmp_path):
    built = jupyter_book(source, tmp_path, GITHUB_REPOSITORY="owner/notes", GITHUB_REF_NAME="term")
    (link,) = first_page(built / "html").select("a[href*='mybinder']")
    assert (
        link["href"] == "https://mybinder.org/v2/gh/owner/notes/term?urlpath=lab/tree/first.ipynb"
    )


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("git@github.com:owner/notes.git", "https://github.com/owner/notes"),
        ("https://me:secret@github.com/owner/my.notes", "https://github.com/owner/my.notes"),
        ("ssh://git@gitlab.com:22/owner/notes.git", "https://gitlab.com/owner/notes"),
        ("https://example.org/github.com/owner/notes", None),
        ("../notes", None),
    ],
)
def test_the_repository_is_read_from_git(tmp_path, monkeypatch, program, remote, url):
    def git(*arguments):
        subprocess.run([program("git"), *arguments], cwd=tmp_path, check=True)

    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    course = tmp_path / "année"
    course.mkdir()
    (course / "_toc.yml").touch()
    git("init", "-q", "-b", "term")
    git("remote", "add", "origin", remote)
    assert find_repository(course) == {}  # not yet part of that repository
    git("add", ".")
    expected = {"repository_url": url, "repository_branch": "term", "path_to_docs": "année"}
    assert find_repository(course) == (expected if url else {})
