"""The model frame: a formula's variables, evaluated on the complete rows of the data."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linmodlib.arrays import Array
from linmodlib.design.columns import Column, read_column
from linmodlib.design.factors import Factor
from linmodlib.design.intake import as_frame, named_column
from linmodlib.errors import DataError, listing, suggestion
from linmodlib.formula.expressions import FACTOR_FUNCTIONS, evaluate
from linmodlib.formula.syntax import Node
from linmodlib.formula.terms import expand

Variables = Mapping[str, Array | Factor]


class Source:
    """A user's data frame, on which expressions are evaluated."""

    def __init__(self, data: Any, memory: dict[str, float]) -> None:
        self.data = data = as_frame(data)
        self.names = [str(name) for name in data.columns.tolist()]
        self.memory = memory
        self.columns: dict[str, Column] = {}

    def column(self, node: Node) -> Column:
        name = node.text
        if name not in self.columns:
            if name in self.data.index.names and name not in self.names:
                raise node.error(f"{name!r} is in the index. Use data.reset_index() first.")
            if name not in self.names:
                raise node.error(f"There is no column {name!r}. {self._advice(node)}")
            series = named_column(self.data, self.data.columns[self.names.index(name)])
            self.columns[name] = read_column(name, series)
        return self.columns[name]

    def _advice(self, unknown: Node) -> str:
        for name in self.names:
            # The formula's reader takes a name such as "Height (cm)" apart.
            if unknown.text in name and name in unknown.source and not name.isidentifier():
                return f"Put the whole name in back-ticks: `{name}`."
        return suggestion(unknown.text, self.names)

    def mentioned(self, node: Node) -> list[Column]:
        """The columns that an expression uses."""
        return [self.column(name) for name in node.names()]

    def missing(self, nodes: Iterable[Node]) -> Array:
        """The rows that lack a value which these expressions need."""
        missing = np.zeros(len(self.data), dtype=bool)
        for node in nodes:
            for column in self.mentioned(node):
                missing |= column.missing
        return missing

    def numbers(self, node: Node, ignored: Array) -> Array:
        """An expression's values, which must be finite outside the ignored rows."""
        with np.errstate(all="ignore"):
            values = evaluate(node, lambda name: self.column(name).numbers(), self.memory)
        if np.ndim(values) == 0:
            raise node.error("This is one number. It must vary from row to row.")
        usable = np.isfinite(values) | ignored
        if not usable.all():
            row, columns = int(usable.argmin()), self.mentioned(node)
            cells = " and ".join(f"{c.name} is {c.numbers()[row]:g}" for c in columns)
            where = "" if node.kind == "name" else f", where {cells}"
            raise DataError(
                f"{node.label} is {'undefined' if np.isnan(values[row]) else 'infinite'} in "
                f"{columns[0].place(row)}{where}. Correct the value, leave the row out, or "
                "use a transformation that is defined there."
            )
        return np.asarray(values)

    def factor(self, node: Node, ignored: Array) -> Factor:
        """An expression's distinct values as levels."""
        if _declares_factor(node):
            if len(node.args) != 1:
                raise node.error("factor() takes one column. Order levels with pd.Categorical.")
            node = node.args[0]
        if node.kind == "name":
            return self.column(node).factor()
        return Column(node.label, self.numbers(node, ignored), ignored, self.data.index).factor()

    def predictor(self, node: Node, ignored: Array) -> Array | Factor:
        if _declares_factor(node):
            return self.factor(node, ignored)
        if node.kind == "name" and isinstance(self.column(node).values, Factor):
            return self.column(node).predictor()
        return self.numbers(node, ignored)


def _declares_factor(node: Node) -> bool:
    return node.kind == "call" and node.text in FACTOR_FUNCTIONS


class ModelFrame:
    """The response, predictors and grouping factors, on the rows that have them all."""

    def __init__(self, formula: str, data: Any) -> None:
        self.memory: dict[str, float] = {}
        source = Source(data, self.memory)
        self.formula = parsed = expand(formula, source.names)
        response = [parsed.response] if parsed.response else []
        missing = source.missing([*response, *parsed.variables.values()])
        if missing.all():
            raise _no_rows(source)
        self.n_dropped = int(missing.sum())
        self.n_obs = len(missing) - self.n_dropped
        self.rows = rows = np.flatnonzero(~missing) if self.n_dropped else slice(None)
        self.index = source.data.index[rows]
        self.columns = source.columns
        self.given = source.data.copy(deep=False)
        """All the rows and columns that the user gave. One column may name the rows."""
        self.y = source.numbers(response[0], missing)[rows] if response else np.empty(0)

        self.variables: dict[str, Array | Factor] = {}
        for side in (parsed.fixed, *(term.effects for term in parsed.random)):
            for label in dict.fromkeys(label for term in side.terms for label in term):
                values = source.predictor(parsed.variables[label], missing)
                is_factor = isinstance(values, Factor)
                self.variables[label] = values.take(rows) if is_factor else values[rows]  # type: ignore
        labels = dict.fromkeys(label for term in parsed.random for label in term.group)
        self.groups = {
            label: source.factor(parsed.variables[label], missing).take(rows) for label in labels
        }

    @property
    def factors(self) -> dict[str, Factor]:
        """The predictors that are factors."""
        return {name: x for name, x in self.variables.items() if isinstance(x, Factor)}

    @cached_property
    def data(self) -> pd.DataFrame:
        """The columns that the model uses."""
        table: dict[str, Any] = {}
        for name, column in self.columns.items():
            if isinstance(column.values, Factor):
                factor = column.values.take(self.rows)
                table[name] = pd.Categorical.from_codes(factor.codes, pd.Index(factor.values))
            else:
                table[name] = column.values[self.rows]
        return pd.DataFrame(table, index=self.index)

    def columns_of(self, labels: Iterable[str]) -> list[str]:
        """The columns that these variables are made from."""
        names = (name.text for label in labels for name in self.formula.variables[label].names())
        return list(dict.fromkeys(names))

    def value(self, node: Node) -> Any:
        """An expression's value in each row used, or one number if it has no column."""
        return evaluate(
            node, lambda name: self.columns[name.text].numbers()[self.rows], self.memory
        )

    def recode(self, source: Source, labels: Iterable[str], ignored: Array) -> Variables:
        """Predictors from new data, with the fitted data's levels."""
        variables: dict[str, Array | Factor] = {}
        for label in labels:
            node, fitted = self.formula.variables[label], self.variables[label]
            if not isinstance(fitted, Factor):
                variables[label] = np.where(ignored, 0, source.numbers(node, ignored))
                continue
            new = source.factor(node, ignored)
            codes = np.where(ignored, 0, match_levels(new, fitted))
            if (codes < 0).any():
                row = int(codes.argmin())
                level = new.levels[new.codes[row]]
                raise DataError(
                    f"The model has not seen the level {level!r} of {label}, which is in "
                    f"{source.mentioned(node)[0].place(row)}. {suggestion(level, fitted.levels)}"
                )
            variables[label] = Factor(codes, fitted.values)
        return variables


def match_levels(new: Factor, fitted: Factor) -> Array:
    """Each new row's code among the fitted levels, or -1."""
    codes = {level: code for code, level in enumerate(fitted.levels)}
    return np.array([*(codes.get(level, -1) for level in new.levels), -1])[new.codes]


def _no_rows(source: Source) -> DataError:
    if not len(source.data):
        return DataError("The data have no rows.")
    gaps = {name: column.missing for name, column in source.columns.items()}
    culprits = [name for name in gaps if gaps[name].all()] or [n for n in gaps if gaps[n].any()]
    return DataError(
        f"Every row has a missing value in {listing(culprits)}. Fill it in or drop that variable."
    )
