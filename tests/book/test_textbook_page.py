"""The book's page of equations shows the code that is in linmodlib.textbook."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import linmodlib as lml
from linmodlib import textbook
from linmodlib.models import mixed

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "book" / "textbook.md").read_text(encoding="utf-8")
EXAMPLE, *SHOWN = re.findall(r"```python\n(.*?)```", PAGE, flags=re.DOTALL)


def functions(source):
    """Each function's name, arguments and statements, without its docstring."""
    return [
        (
            node.name,
            [argument.arg for argument in node.args.args],
            [ast.dump(line) for line in node.body[bool(ast.get_docstring(node)) :]],
        )
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    ]


def test_every_function_is_shown_as_it_is_under_its_own_heading():
    written = functions(inspect.getsource(textbook))
    assert functions("\n".join(SHOWN)) == written
    assert re.findall(r"^### (.*)", PAGE, flags=re.MULTILINE) == [name for name, *_ in written]


def test_the_example_gives_the_fits_likelihood():
    *setup, last = EXAMPLE.splitlines()
    names = {}
    exec("\n".join(setup), names)
    assert eval(last, names) == pytest.approx(names["fit"].loglik)


def test_the_head_of_lmers_file_places_every_numbered_equation_of_lecture_33():
    lecture = (ROOT / "lectures" / "lecture33_variance_components.ipynb").read_text("utf-8")
    placed = set(map(int, re.findall(r"\((\d+)\)", mixed.__doc__)))
    for first, last in re.findall(r"\((\d+)\) to \((\d+)\)", mixed.__doc__):
        placed.update(range(int(first), int(last)))
    assert placed == set(map(int, re.findall(r"\\tag\{(\d+)\}", lecture)))


def test_the_engines_symbols_mean_what_its_comments_say():
    record = lml.lmer("sodium ~ (1|brand)", lml.load_dataset("beer")).record
    # The lecture's SS_A, RSS and REML estimates, for 6 brands of 8 cans.
    SS_A, RSS, between, within = 854.53, 30.07, 21.274, 0.716
    [Lambda] = record.likelihood.Lambdas
    assert Lambda.item() == pytest.approx((8 * between / within) ** 0.5, rel=1e-4)
    weighted = RSS + within / (within + 8 * between) * SS_A
    assert record.likelihood.eV0inv_e.item() == pytest.approx(weighted, rel=1e-4)
