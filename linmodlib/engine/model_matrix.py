"""X = QU, with orthonormal Q and upper triangular U. Then β̂ solves Uβ = Qᵀy."""

from functools import cached_property

import numpy as np

from linmodlib.arrays import (
    Array,
    Matrix,
    check_size,
    column_squares,
    level_totals,
    row_blocks,
    row_slices,
)
from linmodlib.engine import triangular


class ModelMatrix:
    """X, factorised and ready for any response.

    ``rows`` has one row of X for each cell, and ``cell`` says which cell each observation is in
    (None if each has its own). ``origin`` has been taken from its columns, which keeps a covariate
    such as the calendar year from looking like the intercept. With precision ``weights`` wᵢ, the
    matrix factorised is √w·X.
    """

    def __init__(
        self,
        rows: Matrix,
        cell: Array | None,
        origin: Array,
        intercept: bool,
        weights: Array | None = None,
    ) -> None:
        self.rows, self.cell, self.origin, self.intercept = rows, cell, origin, intercept
        self.weights, self.width = weights, rows.shape[1]
        self.n_obs = rows.shape[0] if cell is None else len(cell)
        self.total_weight = self.n_obs if weights is None else weights.sum()
        self.cell_weights: Array = np.ones((1, 1)) if weights is None else weights[:, None]
        if cell is not None:
            totals = np.bincount(cell, weights) if rows.shape[0] > 1 else [self.total_weight]
            self.cell_weights = np.array(totals)[:, None]
        self._factorise()
        self.rank = len(self.kept)
        self.full_rank = self.rank == self.width
        self.log_det = float(2 * np.log(np.abs(self.diagonal)).sum())
        """log|XᵀX| for the kept columns."""

    def _factorise(self) -> None:
        X, unweighted = self.rows, self.cell is None and self.weights is None
        weighted = X if unweighted else X * np.sqrt(self.cell_weights)
        rounding = triangular.ROUNDING * np.sqrt(self.total_weight) * np.abs(self.origin)
        lengths = np.sqrt(column_squares(weighted))
        self.floor = np.maximum(triangular.ALIASED * lengths, rounding)
        method = triangular.from_columns if isinstance(X, np.ndarray) else triangular.from_sparse
        self.U, self.kept = method(weighted, self.floor)
        """U has a row for each kept column of X, and a column for each column."""
        self.diagonal = self.U[np.arange(len(self.kept)), self.kept]

    @cached_property
    def _inverse(self) -> Array:
        return triangular.invert_triangle(self.U if self.full_rank else self.U[:, self.kept])

    @cached_property
    def _columns(self) -> Matrix:
        return self.rows if self.full_rank else self.rows[:, self.kept]

    def solve(self, Y: Array) -> tuple[Array, Array, Array]:
        """β̂, the coordinates Qᵀy and the residuals, for each column of ``Y``."""
        centre = Y.mean(axis=0) if self.intercept else 0.0
        means = Y = Y - centre
        if self.cell is not None:
            means = (
                level_totals(self.cell, len(self.cell_weights), Y, self.weights) / self.cell_weights
            )
        beta, coordinates, fitted = self._fit_cells(means)
        if self.intercept:
            beta[0] += centre - self.origin[self.kept] @ beta
            coordinates[0] += centre * self.diagonal[0]
        for rows in row_slices(Y):
            Y[rows] -= fitted[rows] if self.cell is None else fitted.take(self.cell[rows], axis=0)
        return beta, coordinates, Y

    def _fit_cells(self, means: Array) -> tuple[Array, Array, Array]:
        """The estimates, the coordinates and each cell's fitted value."""
        coordinates = np.zeros((self.rank, means.shape[1]))
        fitted = np.zeros((1, 1))
        # The second pass fits what rounding left over from the first.
        for _ in range(2):
            left = means - fitted
            left *= self.cell_weights
            coordinates += self._inverse.T @ (self._columns.T @ left)
            beta = self._inverse @ coordinates
            fitted = self._columns @ beta
        return beta, coordinates, fitted

    def by_row(self, by_cell: Array) -> Array:
        """Repeat each cell's value for its observations."""
        if self.cell is None:
            return by_cell
        if len(by_cell) == 1:
            return np.broadcast_to(by_cell, (self.n_obs, *by_cell.shape[1:]))
        return by_cell.take(self.cell, axis=0)

    def basis(self) -> Array:
        """Q, with a row for each observation."""
        check_size("The design", self.n_obs, self.rank, "Make a factor with many levels random.")
        return self.by_row((self._inverse.T @ self._columns.T).T)  # each column in one piece

    def leverage(self) -> Array:
        """The diagonal of the hat matrix QQᵀ."""
        leverage = self.by_row(self._cell_leverage())
        return leverage if self.weights is None else leverage * self.weights

    def _cell_leverage(self) -> Array:
        inverse = np.ascontiguousarray(self._inverse)  # or SciPy copies it for every block
        blocks = (self._columns[rows] @ inverse for rows in row_blocks(*self.rows.shape))
        return np.concatenate([column_squares(Q.T) for Q in blocks])

    @cached_property
    def inverse(self) -> Array:
        """U⁻¹ for the kept columns as the user gave them, so that Var β̂ = σ² U⁻¹U⁻ᵀ."""
        if not self.origin.any():
            return self._inverse
        inverse = self._inverse.copy()
        inverse[0] -= self.origin[self.kept] @ self._inverse
        return inverse

    @property
    def root(self) -> Matrix:
        """Any matrix with (XᵀX)⁻¹ = root·rootᵀ."""
        return self.inverse

    @cached_property
    def null_space(self) -> Array:
        """Directions N with XN = 0. A function Lβ can be estimated only if LN = 0."""
        if self.full_rank:
            return np.zeros((self.rank, 0))
        aliased = np.setdiff1d(np.arange(self.width), self.kept)
        recipe = self._inverse @ self.U[:, aliased]
        lengths = np.linalg.norm(self.U, axis=0)
        recipe[np.abs(recipe) * lengths[self.kept, None] <= self.floor[aliased]] = 0
        null = np.zeros((self.width, len(aliased)))
        null[self.kept], null[aliased] = -recipe, np.eye(len(aliased))
        if self.origin.any():
            before = np.abs(null[0]) + np.abs(self.origin) @ np.abs(null)
            null[0] -= self.origin @ null
            null[0, np.abs(null[0]) < triangular.CANCELLED * before] = 0
        return null
