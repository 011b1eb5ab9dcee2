"""Expand a formula's operators into R's list of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from linmodlib.errors import FormulaError
from linmodlib.formula.syntax import Node, parse

MAX_TERMS = 10_000

Term = tuple[str, ...]
"""The labels of the variables that a term multiplies together."""
Expansion = list[frozenset[str]]
"""The terms that part of a formula stands for, before their variables are put in order."""


@dataclass(frozen=True)
class Terms:
    """The terms of one side of a formula, main effects first."""

    intercept: bool
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class RandomTerm:
    """``(effects | group)``: correlated effects that vary from level to level of a group."""

    effects: Terms
    group: Term
    independent: bool
    node: Node


@dataclass(frozen=True)
class Formula:
    """A formula with its shorthand written out."""

    text: str
    response: Node | None
    fixed: Terms
    random: tuple[RandomTerm, ...]
    variables: dict[str, Node]


def expand(text: str, columns: Sequence[str]) -> Formula:
    """Write out a formula. ``columns`` are what ``.`` may stand for."""
    if not isinstance(text, str):
        raise FormulaError("The formula comes first, as text: lm('y ~ x', data).")
    tree = parse(text, constant_pi="pi" not in columns)
    response = tree.args[0] if len(tree.args) == 2 else None
    taken = {name.text for name in response.names()} if response else set()
    side = _Side({}, [name for name in columns if name not in taken])
    fixed = side.read(tree.args[-1])
    random = tuple(term for bar in side.bars for term in side.random_terms(bar))
    terms = [*fixed.terms, *(term for bar in random for term in (bar.group, *bar.effects.terms))]
    used = {label for term in terms for label in term}
    for label, node in side.variables.items():
        if response and label == response.label and label in used:
            raise node.error("The response cannot also be a predictor.")
    variables = {label: node for label, node in side.variables.items() if label in used}
    return Formula(" ".join(text.split()), response, fixed, random, variables)


class _Side:
    """The algebra of terms, in which a term is a set of variables."""

    def __init__(self, variables: dict[str, Node], columns: Sequence[str]) -> None:
        self.variables = variables
        self.columns = columns
        self.intercept = True
        self.bars: list[Node] = []

    def read(self, node: Node) -> Terms:
        terms = self.sum(node, adding=True)
        position = {label: index for index, label in enumerate(self.variables)}
        ordered = (tuple(sorted(term, key=position.__getitem__)) for term in terms)
        return Terms(self.intercept, tuple(sorted(ordered, key=len)))

    def sum(self, node: Node, adding: bool) -> Expansion:
        """Terms joined by + and -, the only place for 0, 1 and random terms."""
        if node.kind == "number" and float(node.text) in (0, 1):
            self.intercept = (float(node.text) == 1) == adding
            return []
        if node.kind == "(" and node.args[0].kind in ("|", "||") and adding:
            self.bars.append(node.args[0])
            return []
        if node.kind in ("+", "(") or (node.kind == "sign" and node.text == "+"):
            return _distinct(term for arg in node.args for term in self.sum(arg, adding))
        if node.kind in ("-", "sign"):
            kept = self.sum(node.args[0], adding) if node.kind == "-" else []
            removed = self.sum(node.args[-1], not adding)
            return [term for term in kept if term not in removed]
        return self.product(node)

    def product(self, node: Node) -> Expansion:
        if node.kind == "name" and node.text == ".":
            place = (node.source, node.start, node.end)
            return [self.variable(Node("name", name, (), *place)) for name in self.columns]
        if node.kind in ("name", "call"):
            return [self.variable(node)]
        if node.kind == "^":
            return self.power(node)
        if node.kind in ("|", "||"):
            raise node.error("Add a random term in brackets of its own, as in y ~ x + (1|group).")
        if node.kind not in (":", "*", "/"):
            raise node.error("This is not a term. Put arithmetic inside I(), as in I(2 * x).")
        left, right = (self.operand(arg) for arg in node.args)
        if node.kind == "/":
            return _distinct([*left, *_cross([frozenset().union(*left)], right, node)])
        crossed = _cross(left, right, node)
        return crossed if node.kind == ":" else _distinct([*left, *right, *crossed])

    def operand(self, node: Node) -> Expansion:
        inner = _Side(self.variables, self.columns)
        terms = inner.sum(node, adding=True)
        if inner.bars or not inner.intercept or not terms:
            raise node.error("Only variables can be combined here. Put arithmetic inside I().")
        return terms

    def power(self, node: Node) -> Expansion:
        base, order = self.operand(node.args[0]), node.args[1]
        if len(base) == 1:
            # R would read x^2 as plain x, which is never what was meant.
            raise node.error(f"Write I({node.label}) for a power. Alone, ^ crosses terms.")
        if order.kind != "number" or not order.text.isdigit() or int(order.text) < 1:
            raise order.error("The order of interactions must be a whole number, as in (a + b)^2.")
        terms = base
        for _ in range(min(int(order.text), len(base)) - 1):
            terms = _cross(base, terms, node)
        return terms

    def variable(self, node: Node) -> frozenset[str]:
        self.variables.setdefault(node.label, node)
        return frozenset([node.label])

    def random_terms(self, bar: Node) -> list[RandomTerm]:
        inner = _Side(self.variables, self.columns)
        effects = inner.read(bar.args[0])
        if inner.bars or not (effects.intercept or effects.terms):
            raise bar.args[0].error("Put 1, variables or both before the bar, as in (1 + x|group).")
        return [RandomTerm(effects, g, bar.kind == "||", bar) for g in self.groups(bar.args[1])]

    def groups(self, node: Node) -> list[Term]:
        """The grouping factors after a bar, named as lme4 names them: a/b is a and b:a."""
        if node.kind == "(":
            return self.groups(node.args[0])
        if node.kind in ("name", "call") and node.text != ".":
            return [tuple(self.variable(node))]
        if node.kind not in ("/", ":"):
            raise node.error(
                "Write a group as g, a:b or a/b. For crossed groups use (1|a) + (1|b)."
            )
        left, right = (self.groups(arg) for arg in node.args)
        if node.kind == "/":
            return [*left, *(inner + left[-1] for inner in right)]
        return [first + second for first in left for second in right]


def _distinct(terms: Iterable[frozenset[str]]) -> Expansion:
    return list(dict.fromkeys(terms))


def _cross(left: Expansion, right: Expansion, node: Node) -> Expansion:
    if len(left) * len(right) > MAX_TERMS:
        raise node.error(f"This expands to over {MAX_TERMS:,} terms. Ask for fewer interactions.")
    return _distinct(first | second for first in left for second in right)
