"""The matrix L whose test is each term's row in an ANOVA table of type 1, 2 or 3."""

from collections.abc import Iterable

import numpy as np

from linmodlib.arguments import check_choice
from linmodlib.arrays import Array, check_size
from linmodlib.design.coding import CodedTerm, Coding
from linmodlib.design.factors import Factor
from linmodlib.design.frame import ModelFrame
from linmodlib.design.grid import Points, ReferenceGrid
from linmodlib.engine import triangular
from linmodlib.engine.model_matrix import ModelMatrix
from linmodlib.inference.linear_functions import estimable

NUMERALS: dict[object, int] = {"I": 1, "II": 2, "III": 3}


def anova_type(kind: int | str) -> int:
    """The type as a number."""
    check_choice("The type of an ANOVA table", number := NUMERALS.get(kind, kind), [1, 2, 3])
    return int(number)


def hypothesis(
    kind: int, term: CodedTerm, frame: ModelFrame, coding: Coding, X: ModelMatrix, mixed: bool
) -> Array:
    """Type 1 tests a term after the earlier ones, and type 2 after all that do not contain it.

    Type 3 tests its effect averaged, with equal weights, over the factors that it interacts with;
    L is NaN if an empty cell leaves that average unknown.
    For a mixed model's type 2, lmerTest holds that a:x does not contain a when x is numeric.
    """
    if kind == 1:
        rows = rows_of(term, X)
        return _unit_diagonal(X.U[rows], X.kept[rows])
    containing = [other for other in coding.terms if set(term.variables) < set(other.variables)]
    holds_the_level = not coding.intercept and 0 in term.first_level.values()
    if kind == 3 and (containing or holds_the_level):
        L = _averaged(term, coding, frame.formula.variables)
        if not estimable(L, X.null_space).all():
            grid = ReferenceGrid(frame, coding, None)
            L = _averaged_within_parents(term, grid) if any(grid.outers.values()) else L
        return L if estimable(L, X.null_space).all() else np.full(L.shape, np.nan)
    if mixed:
        containing = [other for other in containing if other.covariates == term.covariates]
    if X.full_rank and not containing:
        return np.eye(len(term.columns), coding.width, k=term.columns[0])
    others = [other for other in coding.terms if other is not term and other not in containing]
    order = np.concatenate([part.columns for part in (*others, term, *containing)])
    U, kept = triangular.from_columns(X.U[:, order], X.floor[order])
    own = np.isin(order[kept], term.columns)
    L, pivots = U[own], kept[own]
    L = _unit_diagonal(L, pivots) if containing else np.linalg.solve(L[:, pivots], L)
    return L[:, np.argsort(order)]


def rows_of(term: CodedTerm, X: ModelMatrix) -> slice:
    """A term's rows of U, and so its coordinates."""
    return slice(*np.searchsorted(X.kept, [term.columns.start, term.columns.stop]))


def _unit_diagonal(rows: Array, pivots: Array) -> Array:
    """Scale each row as lmerTest does, since Satterthwaite's F test depends a little on it."""
    return np.asarray(rows / rows[np.arange(len(rows)), pivots][:, None])


def _averaged(term: CodedTerm, coding: Coding, order: Iterable[str]) -> Array:
    """Differences among the term's own levels, with equal weights on those of other factors.

    Each block of L is a Kronecker product of the factors' weights, in the formula's ``order``.
    """
    weights = {label: np.full((1, x.size), 1 / x.size) for label, x in coding.factors.items()}
    for label, first in term.first_level.items():
        identity = np.eye(coding.factors[label].size)
        weights[label] = identity[1:] - identity[0] if first else identity
    check_size("The hypothesis", len(term.columns), coding.width, "Use type=2.")
    L = np.zeros((len(term.columns), coding.width))
    differenced = {label for label, first in term.first_level.items() if first}
    for other in coding.terms:
        if other.covariates != term.covariates or not differenced <= set(other.variables):
            continue  # it is held at zero, or it cancels
        block = np.ones((1, 1))
        for label in order:
            if label in other.first_level:
                block = np.kron(weights[label][:, other.first_level[label] :], block)
            elif label in term.first_level:
                block = np.kron(weights[label].sum(axis=1, keepdims=True), block)
        L[:, other.columns] = block
    return L


def _averaged_within_parents(term: CodedTerm, grid: ReferenceGrid) -> Array:
    """A nested level exists under one parent only, and shares that parent's weight.

    With such weights the grid is an orthogonal design, in which type 1 is type 3.
    """
    coding, weights = grid.coding, np.ones(1)
    points: Points = {}
    for name in grid.with_outers(grid.factors):
        points, repeats = grid.branch(points, len(weights), name, fill=True)
        weights = np.repeat(weights / repeats, repeats)
    variables: dict[str, Array | Factor] = dict.fromkeys(coding.labels, np.ones(len(weights)))
    for label, factor in coding.factors.items():
        variables[label] = Factor(points[grid.axes_of[label][0]], factor.values)
    X = coding.matrix(variables, len(weights)) * np.sqrt(weights)[:, None]
    for other in coding.terms:
        X[:, other.columns] *= other.covariates == term.covariates
    U, kept = triangular.from_columns(X, triangular.ALIASED * np.linalg.norm(X, axis=0))
    own = np.isin(kept, term.columns)
    L = np.linalg.solve(U[own][:, kept[own]], U[own])
    return np.asarray(L * (np.abs(L) > triangular.CANCELLED))
