"""Kenward and Roger's small-sample tests, which give the answers of R's pbkrtest.

Φ = (XᵀV⁻¹X)⁻¹ understates Var β̂, because V is estimated. Write V = Σθₐ Vₐ, let W be the
covariance of the θ̂ₐ from REML's expected information, and let P = V⁻¹ − V⁻¹XΦXᵀV⁻¹. Then

    adjusted Φ = Φ + 2 ΣΣ W_ab ΦXᵀV⁻¹ Vₐ P V_b V⁻¹XΦ,    (W⁻¹)_ab = ½ tr(P Vₐ P V_b)

and F is scaled, and given degrees of freedom, to match its approximate mean and variance.

The answer is the same for any set of Vₐ with the same span. Taking V itself for the first, in
place of I, leaves only Vₐ of the form Z Eₐ Zᵀ. With X coded so that Φ = I, all that is then needed
is T = ZᵀV⁻¹X and N = ZᵀV⁻¹Z, since ZᵀPZ = N − TTᵀ. No matrix is n × n. Two effects are *linked* if
a chain of shared rows joins their levels, and N is zero between effects that are not.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linmodlib.arrays import Array, Matrix, indicators, side_by_side
from linmodlib.design.random import Group, block_diagonal
from linmodlib.engine.mixed import MixedRecord
from linmodlib.errors import ModelError
from linmodlib.inference.linear_functions import Form, FTest, Method, f_test

MAX_PAIRS = 16_000_000

Operator = Callable[[Array], Array]
Pair = tuple[Array, Array]


@dataclass(frozen=True)
class KenwardRoger(Method):
    """With Φ = root·rootᵀ, the adjusted Φ is root·inflation·rootᵀ.

    The ``sensitivities`` are as for Satterthwaite's method, but include σ² among their directions.
    """

    sensitivities: Array
    inflation: Array

    def adjusted(self, A: Matrix) -> Matrix:
        return A @ np.linalg.cholesky(self.inflation)

    def precision(self, variance: Array, form: Form) -> tuple[Array, Array]:
        relative = np.array([form(S) for S in self.sensitivities])
        relative /= np.where(variance > 0, variance, np.nan)
        return np.sqrt(form(self.inflation)), 1 / (relative**2).sum(axis=0)

    def test(self, estimate: Array, A: Array) -> FTest:
        rank, axes = len(A), np.linalg.qr(A.T)[0]
        changes = axes.T @ self.sensitivities @ axes
        A1, A2 = 2 * (np.einsum("kii->k", changes) ** 2).sum(), 2 * (changes**2).sum()
        scale, den_df = _matching_f(rank, A1, A2)
        wald = super().test(estimate, self.adjusted(A)).statistic
        return f_test(scale * wald, rank, den_df)


def check_applies(groups: list[Group], reml: bool) -> None:
    """Refuse, before it is fitted, a model that the method does not suit."""
    if not reml:
        raise ModelError("Kenward and Roger's method is for REML fits. Leave out reml=False.")
    count = sum(group.width for group in groups)
    if count**2 <= MAX_PAIRS:
        return
    linked = int(np.bincount(_linked_sets(groups)).max())
    if count * linked > MAX_PAIRS:
        raise ModelError(
            f"The model has {count:,} random effects, up to {linked:,} of them linked by crossing "
            "or nesting. For Kenward and Roger's method the limit on the product of these two "
            f"numbers is {MAX_PAIRS:,}. Use the default, df='satterthwaite'."
        )


def kenward_roger(record: MixedRecord) -> KenwardRoger:
    """The method for one REML fit."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    Z = side_by_side([group.Z() for group in record.Z])
    ZtZ, Gamma = Z.T @ Z, block_diagonal(record.Z, [L[0] for L in record.likelihood.Lambdas])
    # Multiplying by (I + ZᵀZΓ)⁻¹ turns Zᵀ into ZᵀV⁻¹, in units of σ.
    solve = splu((eye_array(Z.shape[1]) + ZtZ @ Gamma).tocsc()).solve
    T = solve(Z.T @ record.objective.layout.basis) @ record.shift_root / np.sqrt(record.sigma2)
    pairs = _pairs_of_terms(record.Z)
    ET = np.array([_E(pair, T) for pair in pairs])
    MET = np.array([solve(ZtZ @ columns) - T @ (T.T @ columns) for columns in ET])
    TET = T.T @ ET

    # tr(P Vₐ P V_b), with V itself first.
    singles, doubles = _traces(record.Z, pairs, lambda columns: solve(ZtZ @ columns))
    singles -= np.einsum("aii->a", TET)
    doubles -= 2 * np.einsum("aij,bij->ab", ET, MET) + np.einsum("aij,bij->ab", TET, TET)
    df_residual = record.likelihood.divisor
    traces = np.block([[df_residual, singles], [singles[:, None], doubles]])

    # W is twice directionsᵀ·directions.
    directions, identity = np.linalg.inv(np.linalg.cholesky(traces)), np.eye(T.shape[1])
    sensitivities = np.einsum("ka,aij->kij", directions, np.array([identity, *TET]))
    W = 2 * (directions.T @ directions)[1:, 1:]
    correction = (ET.swapaxes(1, 2) @ np.einsum("ab,bij->aij", W, MET)).sum(axis=0)
    return KenwardRoger(df_residual, sensitivities, identity + 2 * correction)


def _pairs_of_terms(groups: list[Group]) -> list[Pair]:
    """For each variance or covariance, the places in u of the effects of its two terms."""
    pairs, start = [], 0
    for group in groups:
        terms = start + np.arange(group.width).reshape(group.q, group.size)
        pairs += [(terms[i], terms[k]) for i, k in group.entries]
        start += group.width
    return pairs


def _E(pair: Pair, matrix: Array) -> Array:
    """Eₐ times a matrix. Eₐ has I in the two blocks where its terms meet."""
    product, (one, other) = np.zeros(matrix.shape), pair
    product[one] = matrix[other]
    product[other] += matrix[one]
    return product


def _traces(groups: list[Group], pairs: list[Pair], N: Operator) -> tuple[Array, Array]:
    """tr(N Eₐ) and tr(N Eₐ N E_b). Each row of N is held only for the effects linked to its own."""
    owner = _linked_sets(groups)
    sizes, order = np.bincount(owner), np.argsort(owner, kind="stable")
    first, columns = (np.cumsum(sizes) - sizes)[owner], np.arange(sizes.max())
    place = np.argsort(order) - first
    rows = N(place[:, None] == columns)
    # The effect that each entry stands for. Past the end of a set, the entries are zero.
    members = order.take(first[:, None] + columns, mode="clip")
    singles = np.array([2 * rows[one, place[other]].sum() for one, other in pairs])
    doubles = np.empty((len(pairs), len(pairs)))
    for a, pair in enumerate(pairs):
        NE = _E(pair, rows)[members, place[:, None]]
        for b, (one, other) in enumerate(pairs):
            doubles[a, b] = np.vdot(NE[one], rows[other]) + np.vdot(NE[other], rows[one])
    return singles, doubles


def _linked_sets(groups: list[Group]) -> Array:
    """A number for each effect, which it shares with those that are linked to it."""
    from scipy.sparse.csgraph import connected_components

    levels = side_by_side([indicators(g.codes, g.size, np.ones((len(g.z), 1))) for g in groups])
    _, labels = connected_components(levels.T @ levels, directed=False)
    by_group = np.split(labels, np.cumsum([group.size for group in groups]))
    return np.concatenate([np.tile(own, g.q) for g, own in zip(groups, by_group, strict=False)])


def _matching_f(rank: int, A1: float, A2: float) -> tuple[float, float]:
    """The multiple of the Wald statistic, and its denominator degrees of freedom."""
    if np.isclose(A1, rank * A2, rtol=1e-9, atol=0):
        # One row, or one stratum of a balanced design. What follows can then be 0/0.
        return 1.0, 2 * rank / A2
    B = (A1 + 6 * A2) / (2 * rank)
    g = ((rank + 1) * A1 - (rank + 4) * A2) / ((rank + 2) * A2)
    c1, c2, c3 = np.array([g, rank - g, rank + 2 - g]) / (3 * rank + 2 * (1 - g))
    mean = 1 / (1 - A2 / rank)
    variance = 2 / rank * (1 + c1 * B) / ((1 - c2 * B) ** 2 * (1 - c3 * B))
    den_df = 4 + (rank + 2) / (rank * variance / (2 * mean**2) - 1)
    # Near 2 df, F has no mean to match; pbkrtest leaves it unscaled.
    return 1.0 if abs(den_df - 2) < 0.01 else den_df / (mean * (den_df - 2)), den_df
