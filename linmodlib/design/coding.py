"""The columns of a model matrix: R's treatment coding.

A term multiplies indicators and covariates, so in each row at most one of its columns is not
zero. One position and one value per row therefore describe the whole term.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from math import prod

import numpy as np

from linmodlib.arrays import Array, Matrix, check_size, sparse_rows
from linmodlib.design.factors import Factor
from linmodlib.design.frame import Variables
from linmodlib.errors import DataError, ModelError
from linmodlib.formula.terms import Term, Terms

MAX_COLUMNS = 12_000
TOO_WIDE = "Use fewer interactions, or make a factor with many levels random: (1|factor)."


@dataclass(frozen=True)
class CodedTerm:
    """A term and its columns. The intercept is the term with no variables."""

    variables: Term
    first_level: dict[str, int]
    """For each factor, 1 if its first level has no column and 0 if it has."""
    columns: range

    @property
    def label(self) -> str:
        return ":".join(self.variables) or "(Intercept)"

    @property
    def covariates(self) -> set[str]:
        return set(self.variables) - set(self.first_level)


class Coding:
    """Which columns each term gets, for the fitted rows or any others."""

    def __init__(self, terms: Terms, variables: Variables, drop_first: bool = True) -> None:
        self.intercept = terms.intercept
        labels = dict.fromkeys(label for term in terms.terms for label in term)
        self.labels = list(labels)
        self.factors = {name: x for name in labels if isinstance(x := variables[name], Factor)}
        for label, factor in self.factors.items():
            require_levels(label, factor)
        self.terms = [CodedTerm((), {}, range(1))] if terms.intercept else []
        self.width = len(self.terms)
        has_baseline = terms.intercept
        for term in terms.terms:
            first_level = {}
            for label in filter(self.factors.__contains__, term):
                # A level's column is redundant if the term without this factor is already there.
                margin = set(term) - {label}
                redundant = not margin or any(margin <= set(t.variables) for t in self.terms)
                first_level[label] = int(drop_first and has_baseline and redundant)
                has_baseline = True
            count = prod(self.factors[name].size - first for name, first in first_level.items())
            if self.width + count > MAX_COLUMNS:
                raise ModelError(
                    f"The design is too large for memory: with {':'.join(term)} it has "
                    f"{self.width + count:,} columns, and the limit is {MAX_COLUMNS:,}. {TOO_WIDE}"
                )
            self.terms.append(CodedTerm(term, first_level, range(self.width, self.width + count)))
            self.width += count

    @property
    def mostly_zeros(self) -> bool:
        return self.width > 4 * len(self.terms)

    @cached_property
    def names(self) -> list[str]:
        """R's column names, but with levels in brackets where two would be the same."""
        by_term = [self._names(term, "{}{}") for term in self.terms]
        counts = Counter(chain(*by_term))
        for index, term in enumerate(self.terms):
            if any(counts[name] > 1 for name in by_term[index]):
                by_term[index] = self._names(term, "{}[{}]")
        names: dict[str, None] = {}
        for name in chain(*by_term):
            while name in names:
                name += "'"
            names[name] = None
        return list(names)

    def _names(self, term: CodedTerm, style: str) -> list[str]:
        """The first variable of an interaction changes fastest."""
        parts = [
            [style.format(label, x) for x in self.factors[label].levels[term.first_level[label] :]]
            if label in self.factors
            else [label]
            for label in reversed(term.variables)
        ]
        return [":".join(reversed(part)) or "(Intercept)" for part in product(*parts)]

    def matrix(
        self, variables: Variables, n_rows: int, sparse: bool = False, origin: Array | None = None
    ) -> Matrix:
        """The model matrix, with ``origin`` taken from the columns of terms without factors."""
        check_size("The design", n_rows, len(self.terms) if sparse else self.width, TOO_WIDE)
        if sparse:
            positions = np.empty((n_rows, len(self.terms)), dtype=np.intp)
        matrix = np.zeros(positions.shape if sparse else (n_rows, self.width), order="F")
        for index, term in enumerate(self.terms):
            position, value = self.entries(term, variables)
            if sparse:
                positions[:, index], position = position, index
            matrix[np.arange(n_rows) if np.ndim(position) else slice(None), position] = value
            if origin is not None and term.variables and not term.first_level:
                matrix[:, position] -= origin[term.columns[0]]
        return sparse_rows(positions, matrix, self.width) if sparse else matrix

    def origin(self, variables: Variables) -> Array:
        """The mean of each covariate's column, where an intercept lets it be subtracted."""
        origin = np.zeros(self.width)
        for term in self.terms:
            if self.intercept and term.variables and not term.first_level:
                origin[term.columns[0]] = np.mean(self.entries(term, variables)[1])
        return origin

    def entries(self, term: CodedTerm, variables: Variables) -> tuple[Matrix, Matrix]:
        """For each row, the one column of a term that may not be zero, and its value."""
        position: Matrix = term.columns[0]
        value: Matrix = 1.0
        stride = 1
        for label in term.variables:
            variable = variables[label]
            if isinstance(variable, Factor):
                level = variable.codes - term.first_level[label]
                position = position + stride * np.maximum(level, 0)
                value = value * (level >= 0)
                stride *= variable.size - term.first_level[label]
            else:
                value = value * variable if np.ndim(value) else variable
        return position, value


def require_levels(label: str, factor: Factor) -> None:
    """Refuse a factor that has nothing to compare."""
    if factor.size < 2:
        raise DataError(
            f"{label} has only one level, {factor.levels[0]!r}, in the rows used. "
            "A factor needs two or more: take it out of the formula, or check the data."
        )
