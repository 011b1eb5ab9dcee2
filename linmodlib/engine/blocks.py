"""Algebra on one small matrix for every level of a factor at once.

Arrays have the axes (batch, row, column, level). A batch is several responses, or several trial
values of the variances. NumPy is quick only if its inner loop is long, so in memory either the
levels or the batch run fastest, whichever is the longer.
"""

from typing import Literal

import numpy as np

from linmodlib.arrays import Array

NO_INFORMATION = 1e-13
"""The share of a sum of squares below which what is left of it is rounding error."""


def order(A: Array, B: Array) -> Literal["K", "F"]:
    """The order in memory for what is made of A and B: "F" for the batch fastest, or "K" as is."""
    return "F" if max(len(A), len(B)) > max(A.size // len(A), B.size // len(B)) else "K"


def times(A: Array, B: Array) -> Array:
    """AB. Either may have one matrix for the whole batch, or for all the levels."""
    if A.shape[2] == 1:
        return np.asarray(np.multiply(A, B, order=order(A, B)))
    if (best := order(A, B)) == "K" and A.shape[-1] == 1:
        product = A[..., 0] @ _levels_side_by_side(B)
        return np.asarray(product.reshape(*product.shape[:2], *B.shape[2:]))
    return np.asarray(np.einsum("bijm,bjkm->bikm", A, B, order=best))


def total_products(A: Array, B: Array) -> Array:
    """The sum of ABᵀ over the levels."""
    if order(A, B) == "K":
        return np.asarray(_levels_side_by_side(A) @ _levels_side_by_side(B).swapaxes(1, 2))
    return np.asarray(np.einsum("bijm,bkjm->bik", A, B, order="F"))


def _levels_side_by_side(A: Array) -> Array:
    return A.reshape(*A.shape[:2], -1)


def take(A: Array, which: Array) -> Array:
    """Some of the batch, in the order in memory that suits them."""
    return A.T.take(which, axis=-1).T if len(which) > A[0].size else A[which]


def transposed(A: Array) -> Array:
    """Aᵀ."""
    return A.swapaxes(1, 2)


def identity(size: int) -> Array:
    """I."""
    return np.eye(size)[None, :, :, None]


def invert_by_level(M: Array) -> tuple[Array, Array]:
    """M⁻¹ by Gauss-Jordan elimination, and the sum of log|M| over the levels. Overwrites M."""
    log_det = np.zeros(len(M))
    size = M.shape[1]
    for k in range(size):
        pivot = np.copy(M[:, k, k])
        log_det += np.log(pivot).sum(axis=-1)
        M[:, k, k] = 1
        M[:, k] /= pivot[:, None]
        for i in (i for i in range(size) if i != k):
            multiple = np.copy(M[:, i, k])
            M[:, i, k] = 0
            M[:, i] -= multiple[:, None] * M[:, k]
    return M, log_det


def triangularise(products: Array) -> Array:
    """From the columns Ωᵀz, where z is the first few columns of Ω, to ΩᵀQ, where z = QU.

    These are the first columns of a Cholesky factor. A level with too little information for one
    of its effects gets zeros there.
    """
    factor = products.copy()
    for k in range(products.shape[2]):
        pivot = factor[:, k, k]
        usable = pivot > NO_INFORMATION * products[:, k, k]
        factor[:, :, k] *= (usable / np.sqrt(np.where(usable, pivot, 1)))[:, None]
        factor[:, :k, k] = 0
        factor[:, :, k + 1 :] -= factor[:, :, k, None] * factor[:, None, k + 1 : factor.shape[2], k]
    return factor
