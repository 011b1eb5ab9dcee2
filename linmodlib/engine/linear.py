"""Fit a linear model to one response or many: ``textbook.least_squares``, by way of X = QU."""

from dataclasses import dataclass, field

import numpy as np

from linmodlib.arrays import Array, column_squares
from linmodlib.design.random import Group
from linmodlib.engine.model_matrix import ModelMatrix
from linmodlib.threads import threads_for

REFIT_NUMBERS = 1_000_000
"""How many observations, over all its responses, a batch of refits holds."""
ROUNDING = 8 * np.finfo(float).eps
"""Residuals this small beside the fitted values are rounding error."""


@dataclass(frozen=True)
class LinearRecord:
    """A least squares fit. y and e have a column for each response, and the estimates a row."""

    y: Array
    X: ModelMatrix
    reml: bool
    """Whether ``loglik`` is ℓ_R or ℓ_p."""
    beta: Array
    """β̂, for the columns of X that are not aliased."""
    e: Array
    """y − Xβ̂."""
    rss: Array
    """Σwᵢeᵢ², which is exactly 0 if only rounding error is left."""
    coordinates: Array
    """Qᵀy. The squares of a term's coordinates add up to its sequential sum of squares."""
    Z: list[Group] = field(default_factory=list)
    G_roots: list[Array] = field(default_factory=list)

    @property
    def residuals(self) -> Array:
        """e for the first response."""
        return self.e[:, 0]

    @property
    def sigma2(self) -> Array:
        """RSS / (n − p)."""
        return self.rss / (self.X.n_obs - self.X.rank)

    @property
    def loglik(self) -> Array:
        """ℓ_p or ℓ_R at its maximum, where V = σ² diag(1/wᵢ)."""
        divisor = self.X.n_obs - self.reml * self.X.rank
        log_weights = 0 if self.X.weights is None else np.log(self.X.weights).sum()
        with np.errstate(divide="ignore"):
            deviance = divisor * (1 + np.log(2 * np.pi * self.rss / divisor)) - log_weights
        return np.asarray(-(deviance + self.reml * self.X.log_det) / 2)

    @property
    def batch_size(self) -> int:
        """How many responses to refit at once."""
        return max(REFIT_NUMBERS // self.X.n_obs, 1)

    def refit(self, y: Array, reml: bool) -> "LinearRecord":
        return fit_linear(y, self.X, reml)


def fit_linear(y: Array, X: ModelMatrix, reml: bool = False) -> LinearRecord:
    """Fit each column of ``y`` by least squares, with the precision weights that ``X`` holds."""
    with threads_for(X.width, y.size):
        beta, coordinates, e = X.solve(y)
    rss = np.einsum("ij,ij->j", e, e if X.weights is None else X.weights[:, None] * e)
    exact = rss <= ROUNDING**2 * column_squares(coordinates)
    e[:, exact], rss[exact] = 0, 0
    return LinearRecord(y, X, reml, beta.T, e, rss, coordinates)
