"""The studentized range Q = W / s, behind Tukey's method.

W is the range of k standard normal variables, and ν s² an independent χ² on ν degrees of freedom:

    P(W > w) = k ∫ φ(z) [Φ(z)^(k−1) − (Φ(z) − Φ(z − w))^(k−1)] dz
    P(Q > q) = E P(W > q s)

The first integral is tabulated once for each k, so a p-value costs one short quadrature. Neither
subtracts from one, so small p-values keep their digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev, legendre, polynomial
from numpy.typing import ArrayLike, NDArray
from scipy.special import erfc, erfcx, ndtr, stdtrit

from linmodlib.arguments import check_probability
from linmodlib.arrays import slices
from linmodlib.errors import ModelError

MOST_MEANS = 10_000
# Past this range, two pairs so seldom both exceed it that Bonferroni's bound is exact.
WIDEST = 20
PANELS, DEGREE = 80, 7
NODES = 96
BATCH = 256
# More degrees of freedom than this change no digit.
INFINITE_DF = 1e12


@dataclass(frozen=True)
class Largest:
    """Q = √2 max |tᵢ| for some t statistics that share one s. Over all pairs, it is the range."""

    tests: int
    worth: Callable[[NDArray], NDArray]
    """P(Q > w) when s = 1, as a multiple of its value for one test, which is erfc(w/2)."""

    def sf(self, q: ArrayLike, df: ArrayLike) -> NDArray[np.float64]:
        """Give P(Q > q), broadcasting over q and df. NaN gives NaN."""
        q, df = np.broadcast_arrays(np.clip(q, 0, 1e150), _checked(df))
        tail = np.empty(q.size)
        for rows in slices(q.size, BATCH):
            tail[rows] = self._upper_tail(q.flat[rows], df.flat[rows])
        return np.minimum(tail, 1).reshape(q.shape)

    def quantile(self, probability: float, df: ArrayLike) -> NDArray[np.float64]:
        """Give the q with P(Q ≤ q) = probability, as R's `qtukey` does, for each df."""
        check_probability("The probability", probability)

        def log_q(inverse_root: NDArray) -> NDArray:
            return self._log_quantile(1 - probability, inverse_root**-2)

        x = _checked(df) ** -0.5
        # Mixed models give each comparison its own df, and the quantile is smooth in 1/√df.
        if x.size > 40 and np.ptp(x) > 0:
            return np.exp(Chebyshev.interpolate(log_q, 39, (x.min(), x.max()))(x))
        return np.exp(log_q(np.atleast_1d(x)))

    def _upper_tail(self, q: NDArray, df: NDArray) -> NDArray:
        """Average P(W > q s) over s.

        P(W > w) falls like exp(−w²/4). Moving that factor into the density of s shrinks s by
        c = (1 + q²/2ν)^(−1/2), which puts the nodes where the integrand lives however large q is.
        """
        log_c = -0.5 * np.log1p(q**2 / (2 * df))
        s, weights = _chi_rule(df[:1] if (df == df[0]).all() else df)
        w = (q * np.exp(log_c))[:, None] * s
        return np.exp(df * log_c) * np.sum(weights * erfcx(w / 2) * self.worth(w), axis=1)

    def _log_quantile(self, alpha: float, df: NDArray) -> NDArray:
        """Narrow down log q, which lies between its value for one test and Bonferroni's bound."""
        low = np.log(-np.sqrt(2) * stdtrit(df, alpha / 2))
        width = np.log(-np.sqrt(2) * stdtrit(df, alpha / (2 * self.tests))) - low
        steps = np.arange(1, 16)[:, None]
        for _ in range(9):
            width /= 16
            low += width * np.sum(self.sf(np.exp(low + width * steps), df) > alpha, axis=0)
        return low + width / 2


def studentized_range(k: int) -> Largest:
    """The distribution for all pairs of k means."""
    if not 2 <= k <= MOST_MEANS:
        raise ModelError(f"Tukey's method compares 2 to {MOST_MEANS:,} means, not {k:,}.")
    return Largest(k * (k - 1) // 2, lambda w: _pairs_worth(w, k))


def _checked(df: ArrayLike) -> NDArray:
    df = np.asarray(df, dtype=float)
    if (df <= 0).any():
        raise ModelError("This adjustment needs positive degrees of freedom.")
    return np.minimum(df, INFINITE_DF)


def _chi_rule(df: NDArray) -> tuple[NDArray, NDArray]:
    """Give nodes and weights for an average over s = √(χ²/ν), one row for each ν."""
    u, weights = _unit_rule()
    df = df[:, None]
    low, high = np.maximum(1 - 7 / np.sqrt(df), 0), 1 + 8 / np.sqrt(df)
    s = low + (high - low) * u
    weights = weights * np.exp((df - 1) * np.log(s) - df * (s - 1) * (s + 1) / 2)
    return s, weights / weights.sum(axis=1, keepdims=True)


@lru_cache
def _unit_rule() -> tuple[NDArray, NDArray]:
    """Give Gauss–Legendre's rule on (0, 1), squared to tame s^(ν−1) at 0 for fractional ν."""
    x, weights = legendre.leggauss(NODES)
    return ((1 + x) / 2) ** 2, weights * (1 + x) / 2


def _pairs_worth(w: NDArray, k: int) -> NDArray:
    """Give P(W > w) as a multiple of its value for one pair, which is erfc(w/2)."""
    position = np.minimum(w * (PANELS / WIDEST), PANELS - 1e-9)
    panel = np.fmax(position, 0).astype(np.intp)  # fmax gives NaN a panel too
    x = 2 * (position - panel) - 1
    value = np.zeros_like(x)
    for coefficients in _panel_polynomials(k)[::-1]:
        value *= x
        value += coefficients.take(panel)
    return value


@lru_cache
def _panel_polynomials(k: int) -> NDArray:
    """Fit `_pairs_worth` by a polynomial on each short panel of w, by the trapezium rule in z."""
    x = chebyshev.chebpts1(DEGREE + 1)
    w = (np.arange(PANELS) + (1 + x[:, None]) / 2) * (WIDEST / PANELS)
    step = 0.125
    z = w[..., None] / 2 + np.arange(-7, 8, step)
    below = ndtr(z)
    density_of_largest = k * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * below ** (k - 1)
    far_below = np.minimum(ndtr(z - w[..., None]) / below, 1 - 1e-16)
    some_far_below = -np.expm1((k - 1) * np.log1p(-far_below))
    tail = step * np.sum(density_of_largest * some_far_below, axis=-1)
    return polynomial.polyfit(x, tail / erfc(w / 2), DEGREE)
