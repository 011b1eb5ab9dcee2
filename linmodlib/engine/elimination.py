"""Integrate the random effects out of the cross-products, one factor at a time.

Write V = σ²V₀, with V₀ = I + ZΓZᵀ and Γ = ΛΛᵀ. Going forward, each step adds its share of log|V₀|
and leaves the cross-products weighted by V₀⁻¹. Going back, each step is handed D, the derivative
of the criterion with respect to the cross-products that it left, and extends D to its own
columns. That gives the gradient. Started from other matrices, the same pass gives the predicted
effects and their variances: see ``Likelihood.effects``.
"""

import numpy as np

from linmodlib.arrays import Array
from linmodlib.design.random import Group
from linmodlib.engine import blocks
from linmodlib.engine.between import Between, SparseBetween
from linmodlib.engine.blocks import times, transposed
from linmodlib.engine.triangular import SMALL


class NestedStep:
    """Eliminate all the levels of one factor. They share no rows, so V₀ has a block for each.

    Level j's between part gets the weight Kⱼ = (I + UⱼΓUⱼᵀ)⁻¹. For a random intercept this is the
    σ²/λ of Lecture 33, where λ = σ² + nⱼσ²_A.
    """

    def __init__(self, U: Array, between: Between | SparseBetween, Lambda: Array) -> None:
        self.U, self.between, self.Lambda = U, between, Lambda
        UL = times(U, Lambda[..., None])
        M = times(UL, transposed(UL))
        M += blocks.identity(M.shape[1])
        self.K, self.log_det = blocks.invert_by_level(M)

    def back(self, local: Array, shared: Array) -> Array:
        """The gradient with respect to Λ."""
        BDBt, self._DBt = self.between.spread(local, shared)
        self._KU = times(self.K, self.U)
        self._score = times(transposed(self._KU), self.U - times(BDBt, self._KU))
        return np.asarray(2 * self._score.sum(axis=-1) @ self.Lambda)

    def extended(self) -> tuple[Array, Array]:
        """This factor's columns of D, level by level: the diagonal block, and what is below."""
        Gamma = (self.Lambda @ self.Lambda.swapaxes(1, 2))[..., None]
        diagonal = Gamma - times(times(Gamma, self._score), Gamma)
        return diagonal, -times(self._DBt, times(self._KU, Gamma))


class CrossedStep:
    """Eliminate the remaining factors together, with one dense inverse.

    Ω is the columns that will remain, ending in X and y. With A = ZᵀZ and T = ZᵀΩ as the earlier
    steps left them, M = I + ΛᵀAΛ and the cross-products of Ω lose TᵀΛM⁻¹ΛᵀT.
    """

    def __init__(self, products: Array, groups: list[Group], Lambdas: list[Array]) -> None:
        ends = np.cumsum([group.width for group in groups])
        self.spans = [slice(end - g.width, end) for g, end in zip(groups, ends, strict=True)]
        self.Lambdas, s = Lambdas, int(ends[-1])
        self.A, self.T = products[:, :s, :s], products[:, :s, s:]
        self._AL = self._apply(self.A, transpose=True).swapaxes(1, 2).copy()
        M = self._apply(self._AL, transpose=True)
        np.einsum("bii->bi", M)[...] += 1
        self._inverse, self.log_det = invert_symmetric(M)
        LtT = self._apply(self.T, transpose=True)
        self._spherical = self._inverse @ LtT
        # With large variances M is ill-conditioned, and its inverse alone loses twice the digits.
        self._spherical += self._inverse @ (LtT - M @ self._spherical)
        self._solved = self._apply(self._spherical)
        self.remaining = products[:, s:, s:] - self.T.swapaxes(1, 2) @ self._solved

    def _split(self, matrix: Array) -> list[Array]:
        """Each factor's rows, with the axes (batch, term, level, column)."""
        return [
            matrix[:, span].reshape(len(matrix), Lambda.shape[1], -1, matrix.shape[2])
            for span, Lambda in zip(self.spans, self.Lambdas, strict=True)
        ]

    def _apply(self, matrix: Array, transpose: bool = False) -> Array:
        """Λ or Λᵀ times a matrix."""
        result = np.empty(matrix.shape)
        pattern = "bki,bkmc->bimc" if transpose else "bik,bkmc->bimc"
        for Lambda, rows, out in zip(
            self.Lambdas, self._split(matrix), self._split(result), strict=True
        ):
            np.einsum(pattern, Lambda, rows, out=out)
        return result

    def _diagonal(self, left: Array, right: Array) -> list[Array]:
        """For each factor, the sum over its levels of the diagonal blocks of left·rightᵀ."""
        pairs = zip(self._split(left), self._split(right), strict=True)
        return [np.einsum("bimc,bkmc->bik", rows, others) for rows, others in pairs]

    def back(self, D: Array) -> tuple[list[Array], Array]:
        """The gradient with respect to each Λ, and D extended to the crossed columns."""
        unexplained = self.T - self.A @ self._solved
        from_det = self._diagonal(self._AL, self._inverse)
        from_rest = self._diagonal(unexplained @ D, self._spherical)
        gradients = [2 * (det - rest) for det, rest in zip(from_det, from_rest, strict=True)]
        # D gains ΛM⁻¹Λᵀ, and the part that it inherits through the solution.
        lift = np.concatenate([-self._solved, np.broadcast_to(np.eye(D.shape[1]), D.shape)], axis=1)
        self._D = lift @ D @ lift.swapaxes(1, 2)
        s = self.A.shape[1]
        self._D[:, :s, :s] += self._apply(self._apply(self._inverse).swapaxes(1, 2))
        return gradients, self._D

    def extended(self) -> list[tuple[Array, Array]]:
        """For each factor, the diagonal blocks of D and its last row, as for a nested step."""
        results = []
        for span, rows in zip(self.spans, self._split(self._D), strict=True):
            square = rows[..., span].reshape(*rows.shape[:3], *rows.shape[1:3])
            results.append((np.einsum("bimkm->bikm", square), rows[:, None, :, :, -1]))
        return results


def invert_symmetric(M: Array) -> tuple[Array, Array]:
    """The inverse and log-determinant of each symmetric matrix; NaN if rounding has ruined it."""
    if M.shape[1] == 1:
        return 1 / M, np.log(M[:, 0, 0])
    if M.shape[1] < SMALL:
        sign, log_det = np.linalg.slogdet(M)
        usable = (sign > 0) & np.isfinite(log_det)
        inverse = np.linalg.inv(np.where(usable[:, None, None], M, np.eye(M.shape[1])))
        return inverse, np.where(usable, log_det, np.nan)
    from scipy.linalg import lapack

    inverse, log_det = np.empty(M.shape), np.empty(len(M))
    for index, matrix in enumerate(M):
        root, failed = lapack.dpotrf(matrix.T)
        log_det[index] = np.nan if failed else 2 * np.log(root.diagonal()).sum()
        half = lapack.dpotri(root, overwrite_c=True)[0]
        np.add(half, half.T, out=inverse[index])
        np.fill_diagonal(inverse[index], half.diagonal())
    return inverse, log_det
