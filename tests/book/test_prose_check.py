"""The check on quoted numbers accepts honest roundings and nothing else."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4
from tiny import code, notebook, text, write

from linmodlib.course.check import check
from linmodlib.course.check.prose import misquoted
from linmodlib.errors import LinmodError

OUTPUT = "brand 21.274 -3.517  12345.6 0.2634 6.16e-03 2.5 df=27 [ 0.716  -40.25]"


def faults(*cells):
    return [message for _, message in misquoted(notebook(code("", prints=OUTPUT), *cells))]


@pytest.mark.parametrize(
    "prose",
    [
        "It is 21.274.",
        "21.27, 21.3 or 21",
        r"$\hat\sigma^2_A\approx21.274$",
        "$-3.52$, −3.5, (-3.517) and **-3.5**",
        r"$\mu - 3.517$, $\mu -21.274$, $1 \pm 3.52$, $|-3.5|$",
        "3.5 taps fewer",
        "from 0.716–21.274, or 0.716-21.274",
        r"12,346 or $12{,}345.6$ or $12\,346$",
        r"26% or $26.3\%$ or 26 per cent",
        r"0.00616, 6.2e-3, $6.16 \times 10^{-3}$, 6.2 × 10⁻³",
        "2.50",
        r"$F_{2,27}(0.95)$, $Y_{23}$, $\tfrac14$, $p < 10^{-15}$",
        "Yates (1935, p. 181) had 12 plots; Lectures 14 and 33 use 95% and 0.05 in lme4.",
        "`seed=99`, [a link](lecture14.ipynb), https://example.org/77.7",
        ":::{admonition} In R\n:class: in-r\n```r\nqt(0.9, 44)\n```\n:::",
        "- 21.274\n13. 0.716",
        '<a id="fig-24-runs"></a>**Figure 13.** As in [Figure 14](#fig-b) and [15](#fig-c).',
        "$$ y = x \\tag{14} $$\n\nBy [(14)](#eq-x), [(15)](other.ipynb#eq-y) and equation (16).",
        '<center><img src="plan33.png" width="250"></center>\n\n6.2 × 10<sup>-3</sup>',
        "> 13. A quoted list[^45]\n\n[^45]: We meet in Hall 351 at 14:30 or 9.15 am.",
    ],
)
def test_honest_quotations_pass(prose):
    assert faults(text(prose)) == []


@pytest.mark.parametrize(
    ("prose", "culprit"),
    [
        ("It is 21.275.", "21.275"),
        ("It is 21.247.", "21.247"),
        ("It is 21.2741.", "21.2741"),
        ("It is 21.2.", "21.2"),
        ("It is `21.275`.", "21.275"),
        ("It is _21.275_.", "21.275"),
        ("It is 21.275mg.", "21.275"),
        (r"$$\sigma^2\approx21.275$$", "21.275"),
        (r"$\frac{21.275}{2}$", "21.275"),
        ("```{note}\nIt is 21.275.\n```\n\n```r\nx\n```", "21.275"),
        ("```r\nx\n```\nIt is 21.275.\n```r\ny\n```", "21.275"),
        ("| a | 3.517 |", "3.517"),
        ("It is -21.274.", "-21.274"),
        ("It is $-21.274$.", "-21.274"),
        (r"$x \approx -21.274$", "-21.274"),
        ("It is −0.716, lower than before.", "-0.716"),
        ("It is 3.517.", "3.517"),
        ("There are 12,345.", "12,345"),
        ("There are $12{,}027$.", "12,027"),
        ("It is 28%.", "28%"),
        ("It is 7%.", "7%"),
        (r"$6.16 \times 10^{-4}$", "6.16e-4"),
        ("6.17e-03", "6.17e-03"),
        ("$t_{28}$", "28"),
        ("$n = 1950$", "1950"),
        ("It is 0.050.", "0.050"),
        ("It is [21.275](#eq-x).", "21.275"),
        ("$$ x = 28 \\tag{14} $$", "28"),
        ("<table><tr><td width='9'>21.275</td></tr></table>", "21.275"),
        ("It gives Tukey 21.275.", "21.275"),
        ("> **Note: it is**\n> 21.275", "21.275"),
    ],
)
def test_a_wrong_number_is_named(prose, culprit):
    (fault,) = faults(text(prose))
    assert f"says {culprit}," in fault


def test_the_nearest_output_is_named():
    assert "the nearest is 21.274" in faults(text("21.247"))[0]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.decimals(-99999, 99999, places=5), st.integers(1, 4), st.sampled_from([-2, 2]))
def test_a_rounding_passes_and_its_neighbours_fail(value, places, step):
    output = code("", prints=f"x {value}")
    assert not misquoted(notebook(output, text(f"It is ${value:,.{places}f}$.")))
    wrong = f"{value + Decimal(step).scaleb(-places):,.{places}f}"
    if abs(value) > 2:  # clear of the usual levels
        assert misquoted(notebook(output, text(f"It is ${wrong}$.")))


def test_alt_text_and_slide_titles_are_checked():
    assert faults(code("", mystnb={"image": {"alt": "A peak at 21.9"}}))
    assert faults(text("Words", slide_title="A peak at 21.9"))
    assert faults(code("", slide_text="- A peak at 21.9"))
    assert not faults(text("Words", slide_text="- A peak at 21.3"))


def test_a_given_number_counts_in_its_own_cell_only():
    assert len(faults(text("200 mg, 80%", given=[200, 0.8]), text("200 mg"))) == 1
    with pytest.raises(LinmodError, match="must list numbers"):
        faults(text("200 mg", given=["200 mg"]))


def test_a_solution_may_use_its_premises_but_the_text_may_not_use_a_solution():
    exercise = text("Take 150 plots.", "exercise", given=[150])
    solution = [code("", "solution", prints="77.7"), text("150 give 77.7.", "solution")]
    assert faults(exercise, *solution) == []
    assert len(faults(text("It is 77.7."), exercise, *solution)) == 1


def test_only_visible_numbers_count_as_printed():
    cell = code("", prints="")
    cell.outputs = [
        v4.new_output("display_data", {"image/png": "", "text/plain": "<Figure size 640x480>"}),
        v4.new_output("display_data", {"text/html": '<td width="55">&minus;8.25</td>'}),
    ]
    assert faults(cell, text("-8.25")) == []
    assert len(faults(cell, text("640 and 55"))) == 2


def test_a_markdown_page_is_checked_against_the_chapters_it_links_to(tmp_path):
    write(tmp_path / "beer.ipynb", code("", prints=OUTPUT))
    page = tmp_path / "page.md"
    page.write_text(
        "---\ngiven: [21.3456]\n---\n[Beer](beer.ipynb): 21.274, not 21.3456.\n21.275\n"
    )
    (problem,) = check(page)
    assert "page.md, line 5: " in problem
    assert "21.275" in problem


@pytest.mark.parametrize("suffix", [".md", ".ipynb"])
def test_a_syllabus_is_left_alone_but_for_the_results_that_it_quotes(tmp_path, suffix):
    write(tmp_path / "beer.ipynb", code("", prints=OUTPUT))
    syllabus = (
        "Room 351, STAT 3022, 14:00 on 23 March; phone 9351 2222. The exam counts 60%.\n"
        "The notes cost £14.50. In [week 1](beer.ipynb#Beer) we find 21.275 on $\\nu = 28$."
    )
    page = tmp_path / f"syllabus{suffix}"
    page.write_text(syllabus, "utf-8") if suffix == ".md" else write(page, text(syllabus))
    assert [p.partition("the text says ")[2].split()[0] for p in check(page)] == ["21.275,", "28,"]
