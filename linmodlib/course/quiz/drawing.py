"""Run a question's code with a seed, again and again until the variant is fair to mark."""

import ast
import os
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, pairwise
from numbers import Integral, Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import linmodlib
from linmodlib.course.quiz.fields import fill, rows
from linmodlib.course.quiz.question import PartSource, Question
from linmodlib.course.quiz.variant import Answer, Part, Variant
from linmodlib.errors import LinmodError
from linmodlib.plots.style import STYLE

MOST_DRAWS = 500
_TOLERANCE = "1%"  # twice what rounding to three significant figures can cost
_NOISE = 1e-10  # a zero may be computed as anything below this, and differently by each student
_CLOSE = 0.1  # a verdict is too close to call if its two sides differ by less than this share
_TIMED, _BATCH = 4, 20  # draws
_WORTH_SHARING = 5  # seconds
_MOST_WORKERS = 8

Evaluate = Callable[[str], Any]
_compiled = cache(compile)


class _Unfair(Exception):
    """These data will not do, for the reason given."""


@dataclass(frozen=True)
class Draw:
    """A variant, the names that its code left behind, and why earlier data were rejected."""

    variant: Variant
    names: dict[str, Any]
    rejections: list[str]


def draw(question: Question, seed: int, pictures: bool = True) -> Draw:
    """The variant that belongs to a seed. Without `pictures` it is quicker, and only for checks."""
    rng = np.random.default_rng(seed)
    rejections: list[str] = []
    with _surroundings(question, seed):
        while len(rejections) < MOST_DRAWS:
            names = {"rng": rng, "require": _require, "np": np, "pd": pd, "lml": linmodlib}
            try:
                with _figures_closed():
                    return Draw(_attempt(question, names, rng, pictures), names, rejections)
            except _Unfair as reason:
                rejections.append(str(reason))
        raise LinmodError(f"no fair variant in {MOST_DRAWS} draws: {commonest(rejections)}.")


def draw_many(question: Question, seeds: Sequence[int]) -> list[Variant]:
    """A variant for each seed. Slow questions, as those with figures are, use every core."""
    variant_of, rest = partial(_variant, question), seeds[_TIMED:]
    variants = list(map(variant_of, seeds[:1]))  # it bears the imports
    start = time.process_time()
    variants += map(variant_of, seeds[1:_TIMED])
    if (time.process_time() - start) / (_TIMED - 1) * len(rest) < _WORTH_SHARING:
        return [*variants, *map(variant_of, rest)]
    with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS)) as workers:
        return [*variants, *workers.map(variant_of, rest, chunksize=_BATCH)]


def _variant(question: Question, seed: int) -> Variant:
    return draw(question, seed).variant


def commonest(reasons: list[str]) -> str:
    return max(sorted(set(reasons)), key=reasons.count)


def _require(condition: object) -> None:
    if not condition:
        raise _Unfair("a call of require() is not met")


@contextmanager
def _surroundings(question: Question, seed: int) -> Iterator[None]:
    """Work in the question's folder and the book's style; say where any failure arose."""
    try:
        with chdir(question.path.parent), plt.rc_context(STYLE):
            yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {x.lineno}" for x in frames if x.filename == str(question.path)]
        fields = "".join(getattr(error, "__notes__", []))
        cause = error if isinstance(error, LinmodError) else f"{type(error).__name__}: {error}"
        place = f"seed {seed}{''.join(lines[-1:])}{fields}"
        raise LinmodError(f"{question.path}, {place}: {cause}") from error


@contextmanager
def _figures_closed() -> Iterator[None]:
    """A notebook would show any figure that was left open, even a solution's."""
    already_open = set(plt.get_fignums())
    try:
        yield
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def _attempt(
    question: Question, names: dict[str, Any], rng: np.random.Generator, pictures: bool
) -> Variant:
    for code in question.code:
        exec(_compiled(code, str(question.path), "exec"), names)
    evaluate = partial(_evaluate, names=names)
    answers = [
        _options(part, evaluate, rng) if part.answer is None else _numbers(part, evaluate)
        for part in question.parts
    ]
    filled = partial(fill, evaluate=evaluate, pictures=pictures)
    parts = tuple(
        Part(
            filled(part.prompt) + _accuracy(part),
            part.marks,
            part.answer is None,
            tuple(replace(x, reply=filled(x.reply), text=filled(x.text)) for x in foreseen),
        )
        for part, foreseen in zip(question.parts, answers, strict=True)
    )
    for part in parts:
        if part.is_choice and len({answer.text for answer in part.answers}) < len(part.answers):
            raise _Unfair("two options read the same")
    data = names.get("data")
    if data is not None and not isinstance(data, pd.DataFrame):
        raise LinmodError("`data` is what students get, and must be a DataFrame.")
    table = [] if data is None else rows(data, exact=True)
    return Variant(question.title, filled(question.story), table, parts, filled(question.solution))


def _evaluate(expression: str, names: dict[str, Any]) -> Any:
    try:
        return eval(_compiled(expression, "<field>", "eval"), names)
    except Exception as error:
        error.add_note(f", in `{expression}`")
        raise


def _numbers(part: PartSource, evaluate: Evaluate) -> list[Answer]:
    """The right answer, and each mistake that can be made with these data."""
    right = str(part.answer)
    key = evaluate(right)
    tolerance = part.tolerance or ("0" if isinstance(key, Integral) else _TOLERANCE)
    answers = {right: _number(right, key, tolerance)}
    for mistake in part.items:
        if (value := evaluate(mistake.expression)) is not None:
            exact = tolerance == "0" and not isinstance(value, Integral)  # none could type it
            answer = _number(mistake.expression, value, _TOLERANCE if exact else tolerance)
            answers[f"the mistake {mistake.expression}"] = replace(
                answer, right=False, reply=mistake.reply
            )
    for (first, a), (second, b) in combinations(answers.items(), 2):
        if abs(a.value - b.value) <= 1.01 * (a.tolerance + b.tolerance):
            raise _Unfair(f"{second} is too near {first}")
    return list(answers.values())


def _number(expression: str, value: Any, tolerance: str) -> Answer:
    if not isinstance(value, Real) or isinstance(value, bool) or not np.isfinite(float(value)):
        raise LinmodError(f"`{expression}` must be one finite number, not {value!r:.60}.")
    size = float(tolerance.rstrip("%"))
    size *= abs(float(value)) / 100 if tolerance.endswith("%") else 1
    if abs(float(value)) < _NOISE and not isinstance(value, Integral):
        size = max(size, _NOISE)
    return Answer(float(f"{value:z.10g}"), float(f"{size:.6g}"), right=True)


def _accuracy(part: PartSource) -> str:
    """What students are told depends on the file alone, so that it gives no answer away."""
    if part.tolerance is None or float(part.tolerance.rstrip("%")) == 0:
        return ""
    return f" (To within {part.tolerance}.)"


def _options(part: PartSource, evaluate: Evaluate, rng: np.random.Generator) -> list[Answer]:
    items = list(part.items)
    for item in items:
        for sides in _comparisons(item.expression):
            a, b = map(evaluate, sides)
            measured = not (isinstance(a, Integral) and isinstance(b, Integral))
            if measured and abs(a - b) <= _CLOSE * max(abs(a), abs(b)):
                raise _Unfair(f"`{item.expression}` is too close to call")
    if any(item.expression == "True" for item in items):  # or its place would give it away
        items = [items[position] for position in rng.permutation(len(items))]
    right = [bool(evaluate(item.expression)) for item in items]
    if sum(right) != 1:
        raise LinmodError(f"{sum(right)} options of {part.prompt[:50]!r} are right, not one.")
    return [
        Answer(position, 0, right[position], "" if right[position] else item.reply, item.text)
        for position, item in enumerate(items)
    ]


@cache
def _comparisons(condition: str) -> list[tuple[str, str]]:
    """The two sides of each <, <=, > and >= in a condition."""
    return [
        (ast.unparse(left), ast.unparse(right))
        for node in ast.walk(ast.parse(condition, mode="eval"))
        if isinstance(node, ast.Compare)
        for sign, (left, right) in zip(
            node.ops, pairwise([node.left, *node.comparators]), strict=True
        )
        if isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    ]
