"""The power of the one-way F test, and the group size that reaches a given power."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmodlib.arguments import as_floats, check_probability
from linmodlib.errors import ModelError

LARGEST_GROUP = 10**9


def power(means: ArrayLike, sigma: float, n: ArrayLike, alpha: float = 0.05) -> float:
    """Give the chance that the F test at level `alpha` rejects equal means.

    F then has a non-central F distribution, with λ = Σ nᵢ (μᵢ − μ̄)² / σ², where μ̄ = Σ nᵢ μᵢ / Σ
    nᵢ.

    Args:
        means: The true group means μᵢ.
        sigma: The standard deviation within groups.
        n: One size for all groups, or one size each.
        alpha: The significance level.

    Returns:
        A probability.

    Example:
        >>> round(lml.power([1, 2, 3], sigma=2, n=10), 3)
        0.458

    See "Power and sample size" in lectures/many_comparisons.ipynb.
    """
    mu = _standardised_means(means, sigma)
    check_probability("alpha", alpha)
    sizes = _group_sizes(n, len(mu))
    df, den_df = len(mu) - 1, sizes.sum() - len(mu)
    noncentrality = sizes @ (mu - np.average(mu, weights=sizes)) ** 2
    return _rejection_chance(df, den_df, noncentrality, alpha)


def sample_size(means: ArrayLike, sigma: float, power: float = 0.8, alpha: float = 0.05) -> int:
    """Give the smallest size of each group at which the F test has at least this power.

    Args:
        means, sigma, alpha: As for ``power``.
        power: The least chance of rejecting that will do.

    Returns:
        The number of units in each group.

    Example:
        >>> lml.sample_size([1, 2, 3], sigma=2, power=0.8)
        21

    See "Power and sample size" in lectures/many_comparisons.ipynb.
    """
    mu = _standardised_means(means, sigma)
    check_probability("power", power)
    check_probability("alpha", alpha)
    t, spread = len(mu), np.sum((mu - mu.mean()) ** 2)
    if np.ptp(mu) == 0:
        raise ModelError("The means are equal, so no sample can tell them apart. Make them differ.")

    def enough(r: int) -> bool:
        return _rejection_chance(t - 1, t * (r - 1), r * spread, alpha) >= power

    if not enough(LARGEST_GROUP):
        raise ModelError(
            f"Groups of {LARGEST_GROUP:,} would be too small. "
            "Check that the means and sigma are in the same units."
        )
    return bisect_left(range(LARGEST_GROUP), True, lo=2, key=enough)


def _rejection_chance(df: int, den_df: float, noncentrality: float, alpha: float) -> float:
    from scipy.special import fdtri, ncfdtr

    critical = fdtri(df, den_df, 1 - alpha)
    miss = ncfdtr(df, den_df, noncentrality, critical)
    if np.isnan(miss):
        # SciPy gives NaN where the chance of a miss is too small for it to sum.
        if noncentrality > df * critical:
            return 1.0
        raise ModelError("The power cannot be computed for such extreme values. Check alpha and n.")
    return float(1 - miss)


def _numbers(name: str, values: ArrayLike) -> NDArray:
    array = as_floats(values, ModelError(f"{name} must be numeric, not {values!r}."))
    if not np.isfinite(array).all():
        raise ModelError(f"{name} must be finite, with nothing missing, not {values!r}.")
    return array


def _standardised_means(means: ArrayLike, sigma: float) -> NDArray:
    mu, spread = _numbers("means", means), _numbers("sigma", sigma)
    if mu.ndim != 1 or len(mu) < 2:
        raise ModelError("means must list at least two group means, such as [10, 12, 15].")
    if spread.ndim or spread <= 0:
        raise ModelError(f"sigma must be one positive standard deviation, not {sigma}.")
    return (mu - mu[0]) / spread


def _group_sizes(n: ArrayLike, t: int) -> NDArray:
    sizes = _numbers("n", n)
    if sizes.shape not in ((), (t,)):
        raise ModelError(f"n must be one size for all groups, or {t} sizes: one for each mean.")
    if (sizes < 1).any() or (sizes % 1 != 0).any():
        raise ModelError(f"Group sizes must be whole numbers of at least 1, not {n!r}.")
    if (sizes == 1).all():
        raise ModelError("Groups of one leave no residual degrees of freedom. Make n at least 2.")
    return np.broadcast_to(sizes, t)
