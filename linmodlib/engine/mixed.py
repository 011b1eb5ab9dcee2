"""Fit a mixed model to one response or many, by maximising ℓ_p or ℓ_R.

``Likelihood.minus_two_loglik``, in likelihood.py, is −2ℓ as Lecture 33 writes it. ``Layout``
prepares what it needs from the data, and ``estimate`` searches for the variances that make it
least. The search moves θ, and for t groups of r, sinh θ = √r σ_A/σ.

A ``Group`` is a whole grouping factor, such as brand. What the lecture and the users' calls name
a group is one of its levels.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linmodlib.arrays import Array
from linmodlib.design.random import Group
from linmodlib.engine.estimation import estimate
from linmodlib.engine.identifiability import check_identified
from linmodlib.engine.likelihood import Likelihood
from linmodlib.engine.linear import LinearRecord, fit_linear
from linmodlib.engine.model_matrix import ModelMatrix
from linmodlib.engine.objective import Objective
from linmodlib.engine.reduction import Layout
from linmodlib.errors import ModelError
from linmodlib.threads import threads_for

MAX_BATCH = 10_000
REFIT_PRODUCTS = 400_000
"""The most responses to refit at once, and the most numbers that their products may take."""

# A large θ is about log(2√r σ_A/σ). Past these values, what is left of σ is rounding error.
MAX_THETA_ONE_FACTOR, MAX_THETA, MAX_THETA_UNCONVERGED = 28, 14, 10
NO_RESIDUAL = (
    "The residual variance is zero, or too near it to estimate: the model explains the response "
    "almost exactly. If rows repeat one measurement, keep one row, or the mean, for each."
)


@dataclass(frozen=True)
class MixedRecord:
    """A fit by ML or REML. y and e have a column for each response, and the estimates a row.

    The other properties are those of the first response.
    """

    y: Array
    X: ModelMatrix
    Z: list[Group]
    reml: bool
    beta: Array
    """β̂ = (XᵀV⁻¹X)⁻¹XᵀV⁻¹y, for the columns of X that are not aliased."""
    G_roots: list[Array]
    """For each group, a matrix whose product with its transpose is one level's block of G."""
    sigma2: Array
    loglik: Array
    """ℓ_p or ℓ_R at its maximum."""
    singular: Array
    # Where the search ended, from which inference explores the neighbourhood.
    least_squares: LinearRecord
    objective: Objective
    theta: Array
    likelihood: Likelihood

    @cached_property
    def e(self) -> Array:
        """y − Xβ̂, the residuals in the likelihood, which still hold the random effects."""
        change = np.einsum("np,bp->nb", self.objective.layout.basis, self.likelihood.shift)
        return np.asarray(self.least_squares.e - change)

    @cached_property
    def u(self) -> list[Array]:
        """û = GZᵀV⁻¹e for each group, with a row for each term and a column for each level."""
        return [u[0] for u in self.likelihood.effects()]

    @cached_property
    def residuals(self) -> Array:
        """y − Xβ̂ − Zû, the residuals that estimate ε and are plotted."""
        residuals = self.e[:, 0].copy()
        for group, u in zip(self.Z, self.u, strict=True):
            scaled = np.linalg.solve(group.scale, u)
            residuals -= np.einsum("ni,in->n", group.z, scaled.take(group.codes, axis=1))
        return residuals

    @cached_property
    def shift_root(self) -> Array:
        """The root of Var β̂ = (XᵀV⁻¹X)⁻¹ in the orthonormal basis of X."""
        return np.linalg.cholesky(self.likelihood.unscaled[0] * self.sigma2[0])

    @property
    def batch_size(self) -> int:
        """How many responses to refit at once."""
        layout = self.objective.layout
        fits = 1 if layout.sparse else max(REFIT_PRODUCTS // layout.stored, 1)
        return min(self.least_squares.batch_size, fits, MAX_BATCH)

    def refit(self, y: Array, reml: bool) -> "MixedRecord":
        return _maximise(y, self.objective.layout, reml)

    def one(self, response: int) -> "MixedRecord":
        """The record of one of the responses."""
        which = np.array([response])
        objective = replace(self.objective, products=self.objective.products.select(which))
        return _record(fit_linear(self.y[:, which], self.X), objective, self.theta[which])


Record = LinearRecord | MixedRecord


def fit_mixed(y: Array, X: ModelMatrix, Z: list[Group], reml: bool) -> MixedRecord:
    """For each column of ``y``, the G and σ² that make ``Likelihood.minus_two_loglik`` least."""
    with threads_for(X.rank):
        layout = Layout(X, Z)
        check_identified(Z, layout.basis)
    return _maximise(y, layout, reml)


def _maximise(y: Array, layout: Layout, reml: bool) -> MixedRecord:
    # The residuals from least squares, which are not yet the e of generalised least squares,
    # have the same likelihood as y, and no origin to lose digits to.
    least_squares = fit_linear(y, layout.X)
    if not least_squares.rss.all():
        raise ModelError(NO_RESIDUAL)
    with threads_for(layout.shared):
        objective = Objective(layout, layout.reduce(least_squares.e), reml)
        theta, _, _, converged = estimate(objective)
        _check_search(theta, converged, len(layout.groups))
        return _record(least_squares, objective, theta)


def _record(least_squares: LinearRecord, objective: Objective, theta: Array) -> MixedRecord:
    layout, Lambdas = objective.layout, objective.Lambdas(theta)
    likelihood = objective.at(Lambdas)
    sigma = np.sqrt(likelihood.sigma2)[:, None, None]
    return MixedRecord(
        least_squares.y,
        layout.X,
        layout.groups,
        objective.reml,
        beta=least_squares.beta + likelihood.shift @ layout.X.inverse.T,
        G_roots=[sigma * g.scale @ L for g, L in zip(layout.groups, Lambdas, strict=True)],
        sigma2=likelihood.sigma2,
        loglik=-likelihood.minus_two_loglik(likelihood.sigma2) / 2,
        singular=(theta[:, objective.on_diagonal] == 0).any(axis=1),
        least_squares=least_squares,
        objective=objective,
        theta=theta,
        likelihood=likelihood,
    )


def _check_search(theta: Array, converged: Array, n_groups: int) -> None:
    """Refuse to report a fit that cannot be trusted."""
    limit = MAX_THETA_ONE_FACTOR if n_groups == 1 else MAX_THETA
    if (np.abs(theta).max(axis=1) > np.where(converged, limit, MAX_THETA_UNCONVERGED)).any():
        raise ModelError(NO_RESIDUAL)
    if not converged.all():
        raise ModelError(
            "The optimiser did not converge. The random part may be too rich for the data: drop a "
            "random slope, or write (x||g) for (x|g)."
        )
