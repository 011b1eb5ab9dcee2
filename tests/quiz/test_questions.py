"""Reading a question, drawing fair variants of it, and checking it."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from quiz.samples import TWO_DIETS, write_question, write_text
from scipy import stats

from linmodlib.course.cli import main
from linmodlib.course.quiz.checking import check_question
from linmodlib.course.quiz.drawing import draw
from linmodlib.course.quiz.fields import fill
from linmodlib.course.quiz.question import read_question
from linmodlib.course.quiz.variant import Answer, Part, read_number
from linmodlib.errors import LinmodError


def variants(path, count=1):
    return [draw(read_question(path), seed).variant for seed in range(count)]


def test_the_guides_question_has_the_key_of_the_data_that_students_get(tmp_path):
    for variant in variants(write_text(tmp_path / "q.md", TWO_DIETS), 20):
        a, b = (gain for _, gain in pd.read_csv(io.StringIO(variant.csv)).groupby("diet")["gain"])
        test = stats.ttest_ind(b, a)
        se, verdict = variant.parts
        assert se.key.value == pytest.approx((b.mean() - a.mean()) / test.statistic)
        assert (verdict.key.text == "Yes.") == (test.pvalue < 0.05)
        assert not 0.045 < test.pvalue < 0.055
        assert "is the variance" in se.judge(se.key.value**2).reply
        assert variant.marks == 3


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "windows.md").write_bytes(TWO_DIETS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert variants(tmp_path / "windows.md") == variants(write_text(tmp_path / "q.md", TWO_DIETS))


@pytest.mark.parametrize(
    "labelled", ["d.groupby('diet').mean()", "d.set_index('diet', drop=False)"]
)
def test_students_get_the_labels_of_the_rows(tmp_path, labelled):
    code = f"x = 1\nd = pd.DataFrame({{'diet': ['A', 'B'], 'y': [1.5, 2]}})\ndata = {labelled}"
    assert variants(write_question(tmp_path, code))[0].csv == "diet,y\nA,1.5\nB,2.0\n"


def test_a_zero_is_right_whatever_rounding_error_the_key_or_the_student_has(tmp_path):
    equal_means = "d = pd.DataFrame({'g': list('aaabbb'), 'y': [0.1, 0.2, 2.7, 1.3, 0.4, 1.3]})"
    code = f"{equal_means}\nx = lml.lm('y ~ g', d).coef.iloc[1]"
    (part,) = variants(write_question(tmp_path, code, ":::{number} x\nFind it.\n:::"))[0].parts
    assert [part.key.fits(x) for x in (0, 2e-15, -2e-15, 1e-6)] == [True, True, True, False]


def test_a_mistake_near_the_answer_is_drawn_again(tmp_path):
    part = ":::{number} 1.0\nFind it.\n\n- {{ x }} is wrong.\n:::"
    path = write_question(tmp_path, "x = rng.uniform(0.95, 1.05)", part)
    assert all(abs(v.parts[0].answers[1].value - 1) > 0.019 for v in variants(path, 30))


@pytest.mark.parametrize(
    ("story", "shown"),
    [
        ("$5 a kg, or $4.", r"\$5 a kg, or \$4."),
        ("${{ 5 }} (${{ -1 + 5 }}), so $x = 2$.", r"\$5 (\$4), so $x = 2$."),
        (r"$2 x$ and $3 y $, $ z $, $$4 $$, `$5 $6`, \$7", None),
    ],
)
def test_a_price_is_not_maths(story, shown):
    assert fill(story, eval) == (shown or story)


def test_an_option_is_named_by_its_letter_or_else_its_words():
    options = [Answer(n, 0, n == 0, text=x) for n, x in enumerate(["B", "Yes.", "N &amp; P"])]
    part = Part("Which?", 1, True, tuple(options))
    assert list(map(part.read, ["(a)", "B", "yes", "N & P", "N", ""])) == [0, 1, 1, 2, None, None]


def test_a_fixed_right_option_moves_about(tmp_path):
    path = write_question(tmp_path, parts=":::{choice}\nWhich?\n- [x] 1. a\n- [ ] b\n- [ ] c\n:::")
    keys = [variant.parts[0].key for variant in variants(path, 20)]
    assert {(key.value, key.text) for key in keys} == {(n, "1. a") for n in range(3)}


@pytest.mark.parametrize(
    "story, shown",
    [
        ("{{ -1 / 3 }} {{ 123456.7 }} {{n}} {{ 0.256:.0% }}", "−0.3333 123457 7 26%"),
        (r"$\frac{{{ -n }}}{{a}+{b}}$", r"$\frac{-7}{{a}+{b}}$"),
        ("{{ 2e-9 }} $p = {{ 2e-9 }}$", r"$2 \times 10^{-9}$ $p = 2 \times 10^{-9}$"),
        ("Seen. <!-- It is 7. -->\n% It is 7.", "Seen."),
    ],
)
def test_fields_and_comments(tmp_path, story, shown):
    assert variants(write_question(tmp_path, "x = n = 7", story=story))[0].story == shown


@pytest.mark.parametrize(
    "written, complaint",
    [
        ({"code": "x = 1 / (rng.integers(5).item())"}, "line 4: ZeroDivisionError"),
        ({"code": "x = ("}, "line 4: '(' was never closed"),
        ({"code": "x = np.nan"}, "seed 0: `x` must be one finite number"),
        ({"code": "x = np.random.rand()"}, "two draws differ"),
        ({"code": "x = 0.0"}, "the mistake -x is too near x"),
        ({"code": "x = 1; require(rng.random() < 0.03)"}, "a fair variant takes"),
        ({"code": "x = 1; data = pd.DataFrame({'y': rng.random(3)})"}, "round the column 'y'"),
        ({"story": "{{ y }}"}, "seed 0, in `y`: NameError"),
        ({"story": r"$\nosuch$"}, "cannot be set"),
        ({"story": "## Answer"}, "the only heading"),
        ({"parts": ":::{number} x\nFind it.\n:::\n\nIt is {{ x }}."}, "move this text"),
        ({"parts": ":::{number} x\n- {{ -x }} No.\n\nFind it.\n:::"}, "it comes last"),
        ({"parts": ":::{number} x\n:mark: 2\nFind it.\n:::"}, "Did you mean 'marks'"),
        ({"parts": ":::{numbr} x\nFind it.\n:::"}, "{numbr} cannot stand here"),
        ({"parts": ":::{number} x\nFind it.\n\n## Solution\n\nIt is {{ x }}."}, "Close it"),
        ({"parts": ":::{choice}\nWhich?\n- [x] a\n- [x] b\n:::"}, "2 options"),
    ],
)
def test_check_says_what_is_wrong(tmp_path, written, complaint):
    path = write_question(tmp_path, **written)
    with pytest.raises(LinmodError) as fault:
        check_question(path)
    assert str(fault.value).startswith(str(path))
    assert complaint in str(fault.value)


def test_check_of_a_course_names_the_question_and_a_seed_that_fails(tmp_path, capsys):
    write_text(tmp_path / "_config.yml", "title: T")
    write_text(tmp_path / "_toc.yml", "format: jb-book\nroot: index")
    write_text(tmp_path / "index.md", "# T")
    write_question(tmp_path / "lectures/questions/exam", "x = 1 / rng.integers(9).item()")
    assert main(["check", str(tmp_path)]) == 1
    seed = next(seed for seed in range(50) if np.random.default_rng(seed).integers(9) == 0)
    assert f"exam/q.md, seed {seed}, line 4: ZeroDivisionError" in capsys.readouterr().out


@settings(derandomize=True, max_examples=50)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_read_however_it_is_written(x):
    for typed in (repr(x), f" {x:.17E} ", repr(x).replace(".", ",").replace("-", "−")):
        assert read_number(typed) == x


@pytest.mark.parametrize("typed", ["", "nan", "inf", "1e999", "1_0", "1,234.5", "1 2", "5%", "1/2"])
def test_what_is_no_number_is_not_guessed_at(typed):
    assert read_number(typed) is None
