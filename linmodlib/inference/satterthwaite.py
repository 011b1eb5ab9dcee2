"""Satterthwaite's degrees of freedom, as in lmerTest.

In a mixed model the variance v of an estimate depends on the estimated variance ratios θ as well
as on σ̂². Matching a χ² to its mean and variance gives df = 2v² / Var(v), and so

    1/df = 1/df_residual + Σₖ (relative change in v along direction k)²

The directions are the principal axes of the deviance, each scaled by 1/√curvature. θ̂ has variance
2/curvature along an axis, so the twos cancel.
"""

from dataclasses import dataclass

import numpy as np

from linmodlib.arrays import Array
from linmodlib.engine.mixed import MixedRecord
from linmodlib.inference.linear_functions import Form, FTest, Method, f_test

DIFFERENCE = 1e-4
FLAT = 1e-6


@dataclass(frozen=True)
class Satterthwaite(Method):
    """Var β̂ changes by root·S·rootᵀ along each direction, for each S in ``sensitivities``."""

    sensitivities: Array
    directions: Array

    def precision(self, variance: Array, form: Form) -> tuple[Array, Array]:
        changes = np.array([form(S) for S in self.sensitivities])
        return np.sqrt(variance), self.df(variance, changes)

    def df(self, variance: Array, changes: Array) -> Array:
        """For variances that change by the rows of ``changes``, along the directions."""
        relative = changes / np.where(variance > 0, variance, 1)
        return np.asarray(1 / (1 / self.df_residual + (relative**2).sum(axis=0)))

    def test(self, estimate: Array, A: Array) -> FTest:
        """F is the mean of independent t², each with its own degrees of freedom."""
        axes, lengths, rows = np.linalg.svd(A, full_matrices=False)
        t = axes.T @ estimate / lengths
        return f_test(t @ t / len(t), len(t), _matching_df(self.by_row(rows)[1]))


def satterthwaite(record: MixedRecord) -> Satterthwaite:
    """The method for one fit, from differences about its estimates."""
    objective, steps = record.objective, DIFFERENCE * np.eye(record.theta.size)
    nearby = record.theta + np.vstack([steps, -steps])
    gradients, covariances = [], []
    for batch, likelihood in objective.in_batches(objective.Lambdas(nearby)):
        gradients.append(objective.gradient(likelihood, nearby[batch]))
        covariances.append(likelihood.unscaled * likelihood.sigma2[:, None, None])
    hessian, changes = _central_differences(gradients), _central_differences(covariances)
    curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    # A flat direction, as at some singular fits, leaves the covariance as it is.
    directions = axes * (curvature > FLAT) / np.sqrt(np.maximum(curvature, FLAT))
    whiten = np.linalg.inv(record.shift_root)
    sensitivities = whiten @ np.einsum("ak,aij->kij", directions, changes) @ whiten.T
    return Satterthwaite(record.likelihood.divisor, sensitivities, directions)


def _central_differences(batches: list[Array]) -> Array:
    above, below = np.split(np.concatenate(batches), 2)
    return np.asarray((above - below) / (2 * DIFFERENCE))


def _matching_df(df: Array) -> float:
    """The denominator degrees of freedom that give F the mean of the separate t²."""
    if np.ptp(df) < 1e-4:
        return float(df.mean())
    if df.min() <= 2:
        return 2.0
    mean = np.mean(df / (df - 2))
    return float(2 * mean / (mean - 1))
