"""Exported tables keep every cell, and users' text stays text."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import linmodlib as lml

AWKWARD = ["<b>a_1 & 5%</b>", r"$x$ \ {}", "[a](b)--~^|#", '*it\'s* "so"', "`a`", "1. x", "- é"]
TABLE = lml.Table({"x": np.arange(7.0)}, AWKWARD, "plain", "A *b*", ["- c", "# d"], ["1. e", "---"])
FIT = lml.lm("Taps ~ Dose", lml.load_dataset("caffeine"))


def pages(report):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    sources = report.to_html(), markdown.render(report.to_markdown())
    return [BeautifulSoup(source, "html.parser") for source in sources]


def cells(page):
    return [[cell.get_text() for cell in row.find_all(["th", "td"])] for row in page.find_all("tr")]


def test_text_stays_text_in_html_and_markdown():
    assert TABLE.to_html().isascii()
    for page in pages(TABLE):
        assert [row[0] for row in cells(page)[1:]] == AWKWARD
        assert all(text in page.get_text() for text in ["A *b*", "- c", "# d", "1. e", "---"])


def test_the_cells_are_those_that_r_prints():
    for page in pages(FIT.anova()):
        assert cells(page)[1] == ["Dose", "2", "61.4", "30.7000", "6.1812", "0.006163", "**"]
    for page in pages(FIT.summary()):
        assert "Residual standard error: 2.229 on 27 degrees of freedom" in page.get_text()


def test_a_long_table_is_written_whole(tmp_path):
    table = lml.Table({"x": np.arange(200.0)}, None, "plain")
    assert [len(cells(page)) for page in pages(table)] == [201, 201]
    table.to_latex(tmp_path / "t.tex")
    assert "\n100 \\\\" in (tmp_path / "t.tex").read_text(encoding="utf-8")


def test_a_long_summary_is_written_whole():
    summary = lml.lm("y ~ factor(g)", {"g": np.arange(200) // 2, "y": np.arange(200) % 7}).summary()
    assert "factor(g)50 " not in repr(summary)
    for page in pages(summary):
        assert sum(row[0].startswith("factor(g)") for row in cells(page)) == 99


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs pdfLaTeX")
@pytest.mark.parametrize("packages", ["", r"\usepackage{booktabs,graphicx}"])
def test_latex_compiles_in_pdflatex(tmp_path, packages):
    names = ["αβσ χ² μ ≤ ±", "σ̂ Σnᵢα̂ᵢ ά", "5 µg at 4 °C ½ m⁻²", "Łódź Maïs ș ą ß €", "小麦"]
    symbols = lml.Table({"x": np.arange(5.0)}, names, "plain")
    with pytest.warns(UserWarning, match="no font for 小 麦 and"):
        body = "".join(t.to_latex() for t in (TABLE, symbols, FIT.summary(), FIT.effects("Dose")))
    source = rf"\documentclass{{article}}{packages}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "t.tex").write_text(source, encoding="utf-8")
    run = {"cwd": tmp_path, "capture_output": True, "check": True}
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], **run)
    printed = subprocess.run(["pdftotext", "-layout", "t.pdf", "-"], **run).stdout.decode()
    assert [t for t in ["& 5%</b>", "αβσ", "[U+5C0F]", "0.006163"] if t not in printed] == []


@pytest.mark.parametrize("convert", [pd.DataFrame, np.asarray])
def test_a_table_is_not_taken_for_its_column_names(convert):
    with pytest.raises(lml.DataError, match="to_frame"):
        convert(FIT.anova())
