"""Inference on Lβ. Coefficients, means, contrasts, predictions and tests of terms all come here.

With Var β̂ = root·rootᵀ and A = L·root, the estimates Lβ̂ have covariance AAᵀ. That is itself
estimated, and a ``Method`` says how well: it gives the degrees of freedom of each t and F.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linmodlib.arrays import Array, Matrix, row_blocks, upper_factor


class Estimates(NamedTuple):
    """One entry for each function; NaN for one that cannot be estimated."""

    estimate: Array
    std_error: Array
    df: Array


class FTest(NamedTuple):
    """An F statistic with its degrees of freedom and p-value."""

    statistic: float
    df: float
    den_df: float
    p_value: float


def f_test(statistic: float, df: float, den_df: float) -> FTest:
    """Refer a statistic to the F distribution."""
    from scipy.special import fdtrc

    return FTest(float(statistic), df, den_df, float(fdtrc(df, den_df, statistic)))


def f_columns(tests: Collection[FTest]) -> dict[str, Array]:
    """The columns of a table with a row for each test."""
    names = ("df", "den_df", "statistic", "p_value")
    return {name: np.array([getattr(test, name) for test in tests]) for name in names}


Form = Callable[[Array], Array]
"""From a matrix S to the diagonal of ASAᵀ."""


@dataclass(frozen=True)
class Method:
    """The exact method of a linear model, in which only σ² is estimated."""

    df_residual: int

    def adjusted(self, A: Matrix) -> Matrix:
        """A root of the covariance that standard errors and tests use."""
        return A

    def precision(self, variance: Array, form: Form) -> tuple[Array, Array]:
        """The standard errors and degrees of freedom, given the diagonal of AAᵀ."""
        return np.sqrt(variance), np.full(len(variance), float(self.df_residual))

    def test(self, estimate: Array, A: Array) -> FTest:
        """The F test that these estimates all have mean zero."""
        t = np.linalg.solve(upper_factor(A.T).T, estimate)
        return f_test(float(t @ t) / len(t), len(t), self.df_residual)

    def by_row(self, A: Matrix) -> tuple[Array, Array]:
        """``precision`` for each row of A."""
        return self.precision((A * A).sum(axis=1), lambda S: np.einsum("ij,ij->i", A @ S, A))


@dataclass(frozen=True)
class Coefficients:
    """β̂ for the ``kept`` columns of X, and how uncertain it is. L has all of X's columns."""

    beta: Array
    root: Matrix
    kept: Array
    null_space: Array
    method: Method

    def each(self) -> Estimates:
        """The coefficients themselves."""
        return Estimates(self.beta, *self.method.by_row(self.root))

    def estimates(self, L: Matrix) -> Estimates:
        """Each row of Lβ."""
        blocks = (L[rows][:, self.kept] for rows in row_blocks(*L.shape))
        parts = [(rows @ self.beta, *self.method.by_row(rows @ self.root)) for rows in blocks]
        return _marked(np.concatenate(parts, axis=1), estimable(L, self.null_space))

    def covariance(self, L: Array | None = None) -> Array:
        """Var Lβ̂, or without L, Var β̂."""
        A = self.method.adjusted(self.root if L is None else L[:, self.kept] @ self.root)
        return np.asarray(A @ A.T if isinstance(A, np.ndarray) else (A @ A.T).toarray())

    def combinations(self, L: Array, which: Array, weights: Array) -> Estimates:
        """For each i, the sum of ``weights[i]`` times the rows ``which[i]`` of Lβ.

        Working from the rows' covariance is what makes half a million pairs affordable.
        """

        def combine(values: Array) -> Array:
            return np.asarray(np.einsum("ir,ir...->i...", weights, values[which]))

        def variance(covariance: Array) -> Array:
            entries = covariance[which[:, :, None], which[:, None, :]]
            return np.asarray(np.einsum("ir,irs,is->i", weights, entries, weights))

        centre = L.mean(axis=0) * np.allclose(weights.sum(axis=1), 0)
        # Contrasts ignore what the rows share, and it could swamp them in rounding.
        rows = (L - centre)[:, self.kept]
        A = rows @ self.root
        precision = self.method.precision(variance(A @ A.T), lambda S: variance(A @ S @ A.T))
        table = [combine(rows @ self.beta), *precision]
        size = (np.abs(L) @ np.abs(self.null_space)).max(axis=0) * np.abs(weights).max()
        return _marked(np.array(table), _negligible(combine(L @ self.null_space), size))

    def test(self, L: Array) -> FTest:
        """The F test of Lβ = 0, for L of full row rank."""
        rows = L[:, self.kept]
        A = rows @ self.root
        if not len(L) or np.isnan(A).any():
            return FTest(np.nan, len(L), np.nan, np.nan)
        return self.method.test(rows @ self.beta, A)


def estimable(L: Matrix, null_space: Array) -> Array:
    """Whether each row of Lβ has one estimate, whichever aliased columns are dropped."""
    return _negligible(L @ null_space, abs(L) @ np.abs(null_space))


def _negligible(values: Array, size: Array) -> Array:
    return np.asarray((np.abs(values) <= 1e-7 * size).all(axis=1))


def _marked(table: Array, estimable: Array) -> Estimates:
    return Estimates(*np.where(estimable, table, np.nan))
