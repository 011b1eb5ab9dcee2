"""Chapters as instructors write them, with the habits of JupyterLab."""

import nbformat
import pandas as pd
import pytest
from editions import readable
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from linmodlib.course.build import build
from linmodlib.course.check import check
from linmodlib.course.render.html_tables import table_as_latex
from linmodlib.course.run.refresh import refresh
from linmodlib.course.source.project import CourseError

TYPESET = r"""
## Estimating $\sigma^2$

From Yᵢⱼ, $$g = h$$ and

\begin{align}
a &= b
\end{align}

$$c = d \\ e = f \tag{star}$$

| Design | Formula |
|---|---|
| Several measurements on each of the units that were treated, in turn | `y ~ treat + (1\|unit)` |
"""


def only_chapter(course, *cells):
    (course / "_toc.yml").write_text("format: jb-book\nroot: my_notes\n")
    nbformat.write(new_notebook(cells=list(cells)), course / "my_notes.ipynb")
    return course / "my_notes.ipynb"


def pdf_text(course):
    pdf = build(course, "pdf", strict=True)
    return readable(pdf.name, pdf.read_bytes())


def test_maths_and_tables_in_print(course, program):
    program("xelatex"), program("pdftotext")
    long_table = "| A | B |\n|---|---|\n" + f"| a | {'word ' * 30} last |\n" * 31
    only_chapter(course, new_markdown_cell(f"# Mine\n{TYPESET}\n{long_table}"))
    text = pdf_text(course)
    assert "(star)" in text and "begin" not in text and text.count("$") == 1  # the title has one
    assert "y ~ treat + (1|unit)" in text
    assert text.count("last") == 31


def test_a_two_way_table_names_its_rows_and_then_its_columns():
    table = pd.DataFrame([[1]]).rename_axis(index="poison", columns="treat")
    assert r"poison \textbackslash{} treat & 0" in table_as_latex(table.to_html())


def test_a_chapter_does_not_end_with_a_page_of_one_line(course, program):
    program("xelatex"), program("pdftotext")
    only_chapter(course, new_markdown_cell("# Mine\n\n" + "A line.\n\n" * 61))
    (course / "_toc.yml").write_text("format: jb-book\nroot: my_notes\nchapters: [file: last]\n")
    (course / "last.md").write_text("# Last\n")  # the count suits a book; alone, it opens lower
    assert min(page.count("A line.") or 99 for page in pdf_text(course).split("\f")) > 10


def test_a_picture_that_latex_cannot_read(course, program):
    program("xelatex")
    (course / "plan.png").write_text("no picture")
    only_chapter(course, new_markdown_cell("# Mine\n\n![A plan](plan.png)"))
    with pytest.raises(CourseError, match=r"plan\.png"):
        build(course, "pdf", strict=True)


def test_one_chapter_in_print_with_no_author(course, program):
    program("xelatex"), program("pdftotext")
    (course / "_config.yml").write_text("title: Notes\n")
    pdf = build(course / "lectures" / "means.ipynb", "pdf", strict=True)
    text = readable(pdf.name, pdf.read_bytes())
    assert "Each mean" in text.split("\f")[0] and "Contents" not in text and "trial" not in text


def test_no_title_and_several_authors(course):
    only_chapter(course, new_markdown_cell("Some text."))
    (course / "_config.yml").write_text("title: 2027\nauthor: [Ann, Bo]\n")
    page = (build(course, strict=True).parent / "my_notes.html").read_text("utf-8")
    assert "<h1>my notes" in page and "By Ann, Bo" in page


def test_a_warning_names_the_markdown_file(course):
    (course / "_toc.yml").write_text("format: jb-book\nroot: welcome\n")
    (course / "welcome.md").write_text("# A\n\n### B\n\n```{code-cell}\n1\n```\n")
    with pytest.raises(CourseError, match=r"welcome\.md: WARNING: Non-consecutive"):
        build(course, strict=True)


def test_a_stored_traceback_is_not_published(course):
    error = new_output("error", ename="ZeroDivisionError", evalue="", traceback=[])
    only_chapter(course, new_code_cell("1 / 0", execution_count=1, outputs=[error]))
    with pytest.raises(CourseError, match="ZeroDivisionError"):
        build(course, "notebooks")


def test_check_accepts_a_semicolon_and_any_memory_address_but_not_another_object(course):
    page = only_chapter(course, *map(new_code_cell, ["object();", "object()", "object()"]))
    refresh(page)
    notebook = nbformat.read(page, 4)
    notebook.cells[1].outputs[0].data["text/plain"] = "<object at 0x7f0000000010>"
    notebook.cells[2].outputs[0].data["text/plain"] = "<Fit at 0x7f0000000010>"
    nbformat.write(notebook, page)
    (problem,) = check(page)
    assert ", cell 3 (" in problem
