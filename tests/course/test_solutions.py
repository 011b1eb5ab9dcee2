"""Every way of marking a solution takes it out, and takes out nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from tiny import code

from linmodlib.course.edition.solutions import for_students
from linmodlib.course.source.project import CourseError

SOLUTIONS = [
    "```{solution} one\nokapi\n```",
    "```{solution} one\n```python\nokapi\n```\nokapi\n```",
    "````{solution} one\n:class: dropdown\n\n```\nokapi\n```\nokapi\n````",
    ":::{solution} one\n:::{note}\nokapi\n:::\nokapi\n:::",
    ":::{solution} one\n```\n:::\n```\nokapi\n:::",
    "~~~ {Solution}\nokapi\n~~~",
    "> ```{solution} one\n> okapi\n> ```",
    "- ```{solution} one\n  okapi\n  ```",
    "```{solution-start} one\n```\nokapi\n```{solution-end}\n```",
    "```{admonition} Answer\n:class: tip, solution\nokapi\n```",
    "```{admonition} Answer\n---\nclass:\n  - solution\n---\nokapi\n```",
    "```{admonition} Solution to `one`\nokapi\n```".replace("```", ":::"),
    "```{dropdown} Solution\nokapi\n```",
    ":::solution\nokapi\n:::",
    "    ```{solution} one\n    okapi\n    ```",
]
OTHERS = [
    "The solution of the normal equations.",
    "## Solutions of the normal equations",
    "```python\nsolution = 1\n```",
    "A wrapped line may end in the word\nsolution.",
    "**Answer.** The text answers its own question.",
    "# Least-squares solutions",
    ":::{admonition} Note\n:class: tip\nA solution exists.\n:::",
    ":::{admonition} Solution of the equations\n:class: important\nIt exists.\n:::",
    "```{exercise}\nFind the solution.\n```\n\n## Next",
    "````markdown\n```{solution} one\nAn example.\n```\n````",
]


def stripped(*cells, **metadata):
    return for_students(new_notebook(cells=list(cells), metadata=metadata), "page.md")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SOLUTIONS + OTHERS), min_size=1))
def test_directives_go_and_their_neighbours_stay(blocks):
    page = stripped(new_markdown_cell("\n\n".join(blocks)))
    left = " ".join(cell.source for cell in page.cells)
    assert left.split() == " ".join(block for block in blocks if block in OTHERS).split()


@pytest.mark.parametrize("solution", SOLUTIONS)
def test_a_solution_inside_an_exercise(solution):
    page = stripped(new_markdown_cell(f"::::::{{exercise}}\nWhy?\n{solution}\n::::::"))
    assert page.cells[0].source == "::::::{exercise}\nWhy?\n::::::"


@pytest.mark.parametrize("tags", [["solution"], ["hide-cell", "Solution"], ["solutions"]])
def test_tagged_cells_go_and_leave_no_gap_in_the_numbering(tags):
    secret = new_code_cell("okapi", execution_count=1, metadata={"tags": tags})
    after = new_markdown_cell("## Next"), new_code_cell("1", execution_count=2)
    page = stripped(secret, *after, widgets={"state": "okapi"})
    assert "okapi" not in str(page)
    assert [cell.get("execution_count") for cell in page.cells] == [None, 1]


def test_a_directive_takes_the_cells_that_it_spans():
    opening, closing = new_markdown_cell("A\n:::{solution} x"), new_markdown_cell(":::\nB")
    page = stripped(opening, new_code_cell("okapi"), closing)
    assert [cell.source for cell in page.cells] == ["A", "B"]


def test_a_pasted_picture_goes_with_its_solution():
    pictures = {name: {"image/png": "AAAA"} for name in ("a.png", "b.png")}
    text = "![](attachment:a.png)\n:::{solution} x\n![](attachment:b.png)\n:::"
    page = stripped(new_markdown_cell(text, attachments=pictures))
    assert list(page.cells[0].attachments) == ["a.png"]


def prose(source, *tags, **metadata):
    return new_markdown_cell(source, metadata={"tags": list(tags), **metadata})


EXERCISE, HEADED = prose("### Exercise 1", "exercise"), prose("#### Solution", "solution")
CODE = new_code_cell("1", metadata={"tags": ["solution"]})


@pytest.mark.parametrize(
    "cells",
    [
        [prose("#### Solution\n\nokapi")],
        [prose("Why?\n\n**Solution.** okapi")],
        [prose("Solution: okapi")],
        [prose("*Solution to Exercise 2*")],
        [prose("<details><summary>Solution</summary>okapi</details>")],
        [prose("# Homework 3: solutions")],
        [EXERCISE, prose("**Answer:** okapi")],
        [prose("okapi", "soluton")],
        [prose("okapi", "answer")],
        [prose("okapi", tag=["solution"])],
        [new_code_cell("#| tags: [hide-input, solution]\nokapi")],
        [prose("okapi", nbgrader={"solution": True})],
        [new_code_cell("### BEGIN SOLUTION\nokapi")],
        [new_code_cell("# solution\nokapi")],
        [HEADED, new_code_cell("okapi")],
        [HEADED, prose("okapi")],
        [HEADED, prose("##### Part b")],
        [CODE, new_code_cell(""), prose("So okapi.")],
        [new_code_cell("x = okapi  # SOLUTION")],
        [EXERCISE, prose("We use okapi.")],
        [EXERCISE, prose("#### Marking scheme")],
        [EXERCISE, prose("### Model answer")],
        [EXERCISE, prose("## Answer")],
        [EXERCISE, prose("## Worked solutions\n\n1. okapi")],
        [EXERCISE, prose("## Further reading"), prose("## Answers\n\n1. okapi")],
        [EXERCISE, prose("## Summary\n\nSo."), prose("## 7. Model solutions\n\nokapi")],
        [prose("```{exercise}\n:hidden:\n\nWhy?\n```"), prose("okapi")],
        [prose("```{exercise}\nWhy?\n```\n\n## Answer key\n\nokapi")],
        [EXERCISE, prose("## Solutions", "solution"), prose("### Exercise 1\n\nokapi")],
        [prose("## Solutions", "solution"), prose("### Homework 1\n\nokapi")],
        [prose("## Solutions", "solution"), HEADED, prose("**Exercise 2.** okapi")],
        [EXERCISE, prose("#### Part b", "exercise"), prose("### Model answer")],
        [EXERCISE, prose("Okapi.\n\n## Next")],
        [EXERCISE, prose("```r\n# Not a heading\n```")],
        [EXERCISE, prose("#### Hint", "not-solution"), new_code_cell("okapi")],
        [EXERCISE, HEADED, CODE, prose("### Common mistakes")],
        [EXERCISE, new_raw_cell("okapi")],
        [EXERCISE, code("okapi", "your-answer")],
        [EXERCISE, code("", "your-answer", prints="okapi")],
        [EXERCISE, code("", "your-answer", slide_text="okapi")],
        [prose("### Exercise 1", "exercise", "remove-cell"), prose("okapi")],
        [prose("### Exercise 4: Untagged\n\nWhy?"), prose("okapi")],
        [prose("### Problem 2\n\nWhy?"), prose("<font color=blue>okapi</font>")],
        [prose("**Q1.** Why?"), prose("*Ans:* okapi")],
        [prose("Question 3b) Why?"), code("okapi")],
        [prose("**Task 1** Why?\n\n**Answer:** okapi")],
        [prose("## Homework 3\n\n1. Why?"), prose("#### Notes for markers\n\nokapi")],
        [EXERCISE, prose("## 4. Practice problems\n\n1. Why?"), prose("okapi")],
        [prose("```{exercise}\nWhy?\n```"), prose("So.", "solution"), prose("And okapi.")],
        [prose("```{exercise}\nWhy?\n```\n\nokapi")],
        [prose("```{exercise}\nWhy?\n```\n```{solution}\nSo.\n```"), code("okapi")],
    ],
    ids=lambda cells: cells[-1].source,
)
def test_a_forgotten_tag_stops_the_build_until_the_author_decides(cells):
    for released in (False, True):
        with pytest.raises(CourseError, match=f"cell {len(cells)} .* looks like a solution"):
            for_students(new_notebook(cells=cells), "page.md", released)
    cells[-1].metadata.tags = ["not-solution"]
    assert stripped(*cells).cells[-1].source == cells[-1].source


@pytest.mark.parametrize(
    "cells",
    [
        [prose("### Exercise 2", "exercise"), code("", "your-answer")],
        [prose("```{exercise}\nWhy?\n```"), code("")],
        [prose("```{exercise-start}\n```"), code("2"), prose("```{exercise-end}\n```")],
        [prose("(next)=\n## Next"), code("2")],
        [prose('---\n\n<a id="next"></a>\n\nNext\n----'), code("2")],
        [prose("### Next", "not-solution"), code("2")],
        [prose("### Exercise 2: Check your answer")],
        [prose("## Next\n\n## Least-squares solutions")],
        [prose("## Solutions of the normal equations"), code("2")],
    ],
    ids=lambda cells: cells[0].source,
)
def test_what_students_see_after_an_exercise(cells):
    assert stripped(EXERCISE, HEADED, CODE, *cells).cells == [EXERCISE, *cells]


@pytest.mark.parametrize(
    "cells",
    [
        [prose("Q1 is the lower quartile.\n\nExercise 2.1 shows why."), code("2")],
        [prose("## The problem of many tests"), prose("## Problems with the fit"), code("2")],
        [prose("## Exercises"), prose("Load the data."), code("2"), EXERCISE],
        [prose("### Homework\n\nDue on Friday."), prose("### Reading"), prose("Chapter 2.")],
    ],
    ids=lambda cells: cells[0].source,
)
def test_the_main_text_is_not_taken_for_an_exercise(cells):
    assert stripped(*cells).cells == cells


@pytest.mark.parametrize("first", [prose("## Exercise 2"), prose("## More\n\n**Q2.** Why?")])
def test_an_untagged_exercise_may_follow_a_section_of_solutions(first):
    cells = [first, prose("### Exercise 3")]
    assert stripped(prose("## Solution", "solution"), *cells).cells == cells


def test_a_release_keeps_the_solutions_but_not_the_notes():
    cells = [EXERCISE, prose("So.<!-- okapi -->", "solution"), prose("okapi", "remove-cell")]
    page = for_students(new_notebook(cells=cells), "page.ipynb", released=True)
    assert [cell.source for cell in page.cells] == [EXERCISE.source, "So."]


@pytest.mark.parametrize("before", ["<div>", "```{note}\n```r\nx\n```\n```\n"])
def test_a_solution_goes_even_where_the_parser_has_lost_its_way(before):
    assert "okapi" not in str(stripped(prose(f"{before}\n```{{solution}}\nokapi\n```")))


def test_an_unclosed_solution_stops_the_build():
    with pytest.raises(CourseError, match="never closed"):
        stripped(prose(":::{solution} x\nokapi"))


@pytest.mark.parametrize(
    ("cell", "left"),
    [
        (prose("Mark scheme: okapi", "remove-cell", slide_text="okapi"), []),
        (code("x", "remove-output", prints="okapi"), ["x"]),
        (code("x", "remove-stdout", prints="okapi"), ["x"]),
        (code("okapi", "remove-cell", prints="okapi"), []),
        (code("okapi", "remove_input", prints="shown"), [""]),
        (code("okapi", mystnb={"remove_code_source": True}, prints="shown"), [""]),
        (code("setup", "remove-cell", "not-solution", prints="okapi"), ["setup"]),
        (prose("A", notes="okapi", given=["okapi"], slide_text="B<!-- okapi -->"), ["A"]),
        (prose("A", slide_text="B\n```{solution}\nokapi\n```"), ["A"]),
        (prose("A\n```{solution}\nSo.\n```", slide_text="okapi"), ["A"]),
    ],
)
def test_what_the_page_hides_is_not_in_the_download_either(cell, left):
    page = stripped(cell, otter={"tests": "okapi"}, myst={"substitutions": {"answer": "okapi"}})
    assert "okapi" not in str(page) and [cell.source for cell in page.cells] == left


def test_only_the_widgets_that_are_shown_keep_their_state():
    def showing(model, *tags):
        cell = code("w", *tags)
        view = {"application/vnd.jupyter.widget-view+json": {"model_id": model}}
        cell.outputs = [new_output("display_data", view)]
        return cell

    kind = "application/vnd.jupyter.widget-state+json"
    state = {"a1f0": {"layout": "IPY_MODEL_b2f0"}, "b2f0": {}, "c3f0": {"value": "okapi"}}
    page = stripped(showing("a1f0"), showing("c3f0", "solution"), widgets={kind: {"state": state}})
    assert list(page.metadata.widgets[kind].state) == ["a1f0", "b2f0"]


@pytest.mark.parametrize(
    ("source", "left"),
    [
        ("A <!-- okapi\n\n```\nokapi\n```\n--> B", "A  B"),
        ("A\n% okapi\nB", "A\nB"),
        ("A\n\n[//]: # (okapi)\n[//]: # 'okapi'\n[okapi]: <>\n\nB", "A\n\n\nB"),
        ("[Top], [R]\n\n[top]: #\n[r]: https://example.org", None),
        ("```{note}\nA<!-- okapi -->\n```\n% okapi\nB", "```{note}\nA\n```\nB"),
        (":::{code-block} r\nb <- (A\n%*% y)\n:::\n\n    A\n    %*% y", None),
        ("```python\n%time f()\n```\n`<!-- 5% -->`", None),
    ],
)
def test_comments_go_but_not_from_code(source, left):
    assert stripped(prose(source)).cells[0].source == (left or source)


def test_a_later_section_may_be_about_a_solution():
    cells = [EXERCISE, prose("## Algebra"), prose("## The least squares solution\n\nokapi")]
    assert "okapi" in stripped(*cells).cells[-1].source


@pytest.mark.parametrize("released", [False, True])
def test_a_hidden_exercise_or_solution_is_in_no_download(released):
    exercise = "```{exercise} Okapi\n:label: a\n:hidden:\n\nokapi?\n```"
    solution = ":::{solution} b\n:hidden:\n\nokapi\n:::"
    source = f"{exercise}\n\n```{{exercise}}\n:label: b\n\nWhy?\n```\n\n{solution}"
    [cell] = for_students(new_notebook(cells=[prose(source)]), "a.ipynb", released).cells
    assert "Why?" in cell.source and "okapi" not in cell.source.lower()
