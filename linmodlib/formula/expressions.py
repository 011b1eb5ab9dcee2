"""Arithmetic on columns, from a fixed list of functions."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from linmodlib.arrays import Array
from linmodlib.errors import suggestion
from linmodlib.formula.syntax import Node
from linmodlib.guesses import INSTEAD

STEP = 1e-100j
"""f(x + ih) = f(x) + ih f′(x) for a tiny h, which gives a derivative with no subtraction."""

OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "I": np.positive,
    "abs": lambda x: x * np.sign(np.real(x)),
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "floor": lambda x: np.floor(np.real(x)),
    "ceiling": lambda x: np.ceil(np.real(x)),
}
SUMMARIES: dict[str, Callable[[Array], Any]] = {
    "mean": np.nanmean,
    "sd": lambda x: np.nanstd(x, ddof=1),
}
FACTOR_FUNCTIONS = ("factor", "as.factor")
ADVICE = {
    "C": "Write factor(x) to treat x as a factor.",
    "poly": "Write the powers out: x + I(x^2).",
    "Error": "Use lmer() with a random term such as (1|block).",
    "offset": "Subtract the offset from the response: y - x ~ ...",
    "relevel": f"Use {INSTEAD['relevel']}.",
    "ln": "The natural logarithm is log().",
}


def evaluate(node: Node, column: Callable[[Node], Array], memory: dict[str, float]) -> Any:
    """The value of an expression.

    ``memory`` keeps each mean and standard deviation, so that new data are centred and
    scaled as the fitted data were.
    """
    if node.kind == "name":
        return column(node)
    if node.kind in ("number", "pi"):
        return np.float64(np.pi if node.kind == "pi" else node.text)
    if node.kind == "call" and node.text not in (*FUNCTIONS, *SUMMARIES, "scale"):
        known = [*FUNCTIONS, *SUMMARIES, "scale", "factor"]
        advice = ADVICE.get(node.text) or suggestion(node.text.removeprefix("np."), known)
        raise node.error(f"{node.text}() cannot be used here. {advice}")
    values = [evaluate(arg, column, memory) for arg in node.args]
    if node.kind == "call":
        return _call(node, values, memory)
    if node.kind in OPERATORS:
        return reduce(OPERATORS[node.kind], values)
    if node.kind in ("(", "sign"):
        return -values[0] if node.text == "-" else values[0]
    raise node.error(f"{node.text!r} has no meaning in arithmetic.")


def _call(node: Node, values: list[Any], memory: dict[str, float]) -> Any:
    def summary(name: str) -> float:
        key = f"{name}({node.args[0].label})"
        if key not in memory:
            memory[key] = SUMMARIES[name](values[0])
        return memory[key]

    if node.text == "log" and len(values) == 2:
        return np.log(values[0]) / np.log(values[1])
    if len(values) != 1:
        raise node.error(f"{node.text}() takes one argument.")
    if node.text == "scale":
        return (values[0] - summary("mean")) / summary("sd")
    return summary(node.text) if node.text in SUMMARIES else FUNCTIONS[node.text](values[0])
