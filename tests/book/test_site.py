"""The whole book builds with no warning, and the site works in Chromium."""

from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import DESKTOP, PHONE, first_result, new_tab, visit
from bs4 import BeautifulSoup
from sample import ROOT, jupyter_book

from benchmarks.speed.servers import serve
from linmodlib.course.source.project import load_course

COURSE = load_course(ROOT)
PAGES = [page.relative_to(COURSE.root).with_suffix(".html").as_posix() for page in COURSE.pages]
LECTURE = "lectures/lecture33_variance_components.html"
UNFOLD = """async () => {
    document.querySelectorAll("article details").forEach((details) => (details.open = true));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)));
}"""
# MathJax shows an unknown command in red, and does not count it as an error.
BAD_MATHS = "[data-mjx-error], mjx-container [fill='red'], .math:not(:has(mjx-container))"


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    return jupyter_book(ROOT, tmp_path_factory.mktemp("book")) / "html"


@pytest.fixture(scope="module")
def site(html):
    with serve(html) as address:
        yield address


@cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "lxml")


@cache
def anchors(path):
    return {"", *(element["id"] for element in parse(path).find_all(id=True))}


# Colour takes most of axe's time, so it is judged in one block for each look that text has.
AUDIT = """async () => {
  // The insides of typeset maths are most of a page's elements, and are not ours.
  document.querySelectorAll("mjx-container > *").forEach((part) => part.replaceChildren());
  const behind = new Map([[null, ""]]);
  const ground = (element) => {
    if (!behind.has(element)) {
      const { backgroundColor: colour, backgroundImage, opacity } = getComputedStyle(element);
      const own = [colour, backgroundImage, opacity].join().replace("rgba(0, 0, 0, 0),none,1", "");
      behind.set(element, ground(element.parentElement) + own);
    }
    return behind.get(element);
  };
  const looks = new Map();
  for (const element of document.body.querySelectorAll("*")) {
    const words = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    if (words.some((node) => /\\w\\w/.test(node.data)) && element.checkVisibility()) {
      const { color, fontSize, fontWeight } = getComputedStyle(element);
      const look = [color, fontSize, fontWeight, ground(element)].join();
      if (!looks.has(look)) looks.set(look, element);
    }
  }
  // Preloading would look for the theme's imported style sheets in the wrong folder.
  const options = { preload: false, resultTypes: ["violations"] };
  const ofColour = ["color-contrast", "link-in-text-block"];
  // A rule's findings all have the rule's own impact, so the milder rules need not run.
  const mild = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
  const off = [...ofColour, ...mild.map((rule) => rule.id)];
  const rules = Object.fromEntries(off.map((rule) => [rule, { enabled: false }]));
  const rest = await axe.run({ ...options, rules });
  // axe maps the whole page before it measures anything, so the blocks that add no look go.
  for (const block of document.querySelectorAll("article section > :not(section)")) {
    if (![...looks.values()].some((element) => block.contains(element))) block.remove();
  }
  const contrast = await axe.run([...looks.values()], { ...options, runOnly: ofColour });
  return [...rest.violations, ...contrast.violations];
}"""


def serious_findings(page):
    page.evaluate(Axe().axe_script)
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in page.evaluate(AUDIT)
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


@pytest.mark.parametrize("name", PAGES)
def test_internal_links_lead_somewhere(html, name):
    page = html / name
    for element in [*parse(page).find_all(href=True), *parse(page).find_all(src=True)]:
        link = urlsplit(element.get("href") or element["src"])
        if not link.scheme:
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            assert target.is_file(), link
            assert not link.fragment or unquote(link.fragment) in anchors(target), link


@pytest.mark.parametrize("name", PAGES)
def test_no_markup_shows_raw(html, name):
    def is_literal(tag):
        return tag.name in ("pre", "code") or {"math", "cell_output"} & {*tag.get("class", [])}

    texts = parse(html / name).article.strings
    marked = [text for text in texts if any(mark in text for mark in ("$", ":::", "**"))]
    assert [text for text in marked if not any(map(is_literal, text.parents))] == []


@pytest.fixture(
    scope="module", params=[(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "dark-phone"]
)
def reader(request, browser, site):
    """One tab goes from page to page, as a reader's does: a new one costs more than most pages."""
    viewport, scheme = request.param
    with new_tab(browser, site, viewport, color_scheme=scheme) as tab:
        yield tab, viewport, scheme


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_typeset_fits_and_is_accessible(reader, name):
    tab, viewport, scheme = reader
    page = tab.open(name)
    page.evaluate(UNFOLD)
    assert page.get_attribute("html", "data-theme") == scheme
    assert page.locator(BAD_MATHS).all_text_contents() == []
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    # The theme would scroll or clip an article that is too wide, and so hide the fault.
    assert page.locator(".bd-article-container").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert serious_findings(page) == []
    tab.check()


def test_the_audit_would_find_faint_text_and_a_picture_with_no_description(browser, site):
    with visit(browser, site, PAGES[0]) as page:
        page.locator("article p").last.evaluate("text => (text.style.color = '#bbb')")
        page.locator("article h1").evaluate("title => title.append(new Image(9, 9))")
        found = {finding[0] for finding in serious_findings(page)}
        assert found == {"color-contrast", "image-alt"}


def test_search_finds_a_chapter(browser, site):
    with visit(browser, site, PAGES[0]) as page:
        (button,) = page.locator(".search-button__button:visible").all()
        button.press("Enter")
        page.keyboard.type("sodium")
        page.keyboard.press("Enter")
        page.locator(f"ul.search a[href*='{LECTURE}']").first.click()
        page.wait_for_url(f"**/{LECTURE}*")


def test_search_leads_first_to_the_section_that_teaches_a_term(browser, site, html):
    taught = {}
    for entry in parse(html / "book/glossary.html").select("article section:has(> h3)"):
        link = urljoin(f"{site}book/", entry.select("p a")[-1]["href"])
        if "#" in link:
            taught[entry.h3.text.removesuffix("#")] = urlsplit(link)
    terms = [list(taught)[index * len(taught) // 30] for index in range(30)]
    assert len(set(terms)) == 30
    with visit(browser, site, "search.html") as page:
        for term in terms:
            result = first_result(page, term)
            found = urlsplit(result.locator("a").get_attribute("href"))
            assert found._replace(query="") == taught[term], term
            assert len(result.locator("p").last.inner_text().split()) > 4, term
        for query, chapter in (
            ("Tukey", "many_comparisons"),
            ("split plot", "nested_crossed_split_plot"),
            ("REML", "lecture33"),
        ):
            result = first_result(page, query)
            assert chapter in result.locator("a").get_attribute("href")
            assert result.locator("p mark").count() and not result.locator("p code").count()
        assert serious_findings(page) == []


def test_the_caffeine_p_value_is_whole_on_a_phone(browser, site):
    with visit(browser, site, "lectures/lecture14_one_way_anova.html", PHONE) as page:
        page.evaluate(UNFOLD)
        cell = page.locator("td:not(.linmodlib-cut)", has_text="0.006163").first.bounding_box()
        assert cell["x"] + cell["width"] <= PHONE["width"]


@pytest.mark.parametrize("chapter", ["many_comparisons", "nested_crossed_split_plot"])
def test_tables_fit_the_width_of_paper(browser, site, chapter):
    paper = {"width": 680, "height": 1000}  # A4, less margins of 15 mm
    with visit(browser, site, f"lectures/{chapter}.html", paper) as page:
        page.emulate_media(media="print")
        page.evaluate(UNFOLD)
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        edges = "all => all.map(cell => cell.getBoundingClientRect().right)"
        assert 300 < max(page.locator("article td").evaluate_all(edges)) <= paper["width"]


def test_the_phone_menu_leads_to_a_chapter(browser, site):
    with visit(browser, site, PAGES[0], PHONE, has_touch=True) as page:
        page.locator(".primary-toggle:visible").tap()
        page.locator(f"dialog[open] a[href$='{LECTURE}']").tap()
        page.wait_for_url(f"**/{LECTURE}")


def test_the_book_has_its_sliders(html):
    chapters = (html / name for name in PAGES if "lectures/" in name)
    assert all(b"linmodlibSlider(" in chapter.read_bytes() for chapter in chapters)
