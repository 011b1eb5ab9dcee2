"""Least squares for an intercept and one factor, where the fitted values are the group means.

Column j of X, less its fit on the earlier columns, compares group j with a pool of Nⱼ
observations: those of the first group and of the groups after j. That gives U and its inverse
in closed form, and the ANOVA table needs neither, so its cost does not grow with the levels.
"""

from functools import cached_property

import numpy as np

from linmodlib.arrays import Array, Matrix, sparse_rows
from linmodlib.engine import triangular
from linmodlib.engine.model_matrix import ModelMatrix

DENSE_LEVELS = 200


class OneWay(ModelMatrix):
    """X has a row for each group, and treatment coding."""

    def _factorise(self) -> None:
        n = self.cell_weights[:, 0]
        pool = _pooled(n)
        self.kept = np.arange(len(n))
        self.floor = triangular.ALIASED * np.sqrt(n)
        self._share = n / (pool + n)
        self.diagonal = np.sqrt(pool * self._share)
        self.diagonal[0] = np.sqrt(self.total_weight)

    def _fit_cells(self, means: Array) -> tuple[Array, Array, Array]:
        totals = self.cell_weights * means
        pool_means = _pooled(totals) / _pooled(self.cell_weights)
        beta, coordinates = means - means[0], self.diagonal[:, None] * (means - pool_means)
        beta[0], coordinates[0] = means[0], totals.sum(axis=0) / self.diagonal[0]
        return beta, coordinates, means

    @cached_property
    def U(self) -> Array:  # type: ignore[override]
        multiples = -self._share / self.diagonal
        multiples[0] = 1 / self.diagonal[0]
        U = np.triu(np.outer(multiples, self.cell_weights))
        np.fill_diagonal(U, self.diagonal)
        return U

    @cached_property
    def _inverse(self) -> Array:
        inverse = np.triu(np.broadcast_to(self._share / self.diagonal, self.rows.shape))
        inverse[0] *= -1
        np.fill_diagonal(inverse, 1 / self.diagonal)
        return inverse

    @property
    def root(self) -> Matrix:
        """Each estimate is a group's mean less the first group's, so two entries a row suffice."""
        if self.rank <= DENSE_LEVELS:
            return self.inverse
        errors = 1 / np.sqrt(self.cell_weights[:, 0])
        values = np.column_stack([np.full(self.rank, -errors[0]), errors])
        values[0, 0] = 0
        return sparse_rows(np.column_stack([0 * self.kept, self.kept]), values, self.rank)

    def _cell_leverage(self) -> Array:
        return 1 / self.cell_weights[:, 0]


def _pooled(by_group: Array) -> Array:
    """For each group, the total of the first group and the later ones."""
    later = np.zeros_like(by_group)
    later[:-1] = np.cumsum(by_group[:0:-1], axis=0)[::-1]
    return np.asarray(later + by_group[0])
