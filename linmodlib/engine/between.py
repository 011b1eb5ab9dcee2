"""The between-level part of the data: Bⱼ = QⱼᵀΩ for each level j of a factor.

For a random intercept, Bⱼ is √nⱼ times the level's means of the columns Ω. The likelihood needs
only the two sums below. Each has a dense form, and a sparse one for large crossed designs.
"""

from dataclasses import dataclass

import numpy as np

from linmodlib.arrays import Array, Matrix
from linmodlib.engine.blocks import take, times, total_products, transposed


@dataclass(frozen=True)
class Between:
    """Bᵀ, whose first ``local`` columns are the effects of factors that this one is nested in."""

    Bt: Array
    local: int

    def select(self, which: Array) -> "Between":
        return Between(take(self.Bt, which), self.local)

    def weighted(self, K: Array) -> tuple[Array, Array]:
        """BᵀKB: level by level for the local columns, and summed over levels for the rest."""
        BtK = times(self.Bt, K)
        shared = total_products(BtK[:, self.local :], self.Bt[:, self.local :])
        return times(BtK, transposed(self.Bt[:, : self.local])), shared

    def spread(self, local: Array, shared: Array) -> tuple[Array, Array]:
        """BDBᵀ and DBᵀ for each level, where D comes in the two parts of ``weighted``."""
        a = self.local
        DBt = times(shared[..., None], self.Bt[:, a:])
        if a:
            DBt += times(local[:, a:], self.Bt[:, :a])
            DBt = np.concatenate([times(transposed(local), self.Bt), DBt], axis=1)
        return times(transposed(self.Bt), DBt), DBt


class SparseBetween:
    """B for one response, kept as the products of each pair of entries within a level."""

    local = 0

    def __init__(self, B: Matrix, q: int) -> None:
        from scipy.sparse import csr_array

        self.B, self.width = B.tocsr(), B.shape[1]
        self.shape = (q, q, B.shape[0] // q)
        i, k, level = np.indices(self.shape).reshape(3, -1)
        left, right = self.B[i * self.shape[2] + level], self.B[k * self.shape[2] + level]
        # Each entry on the left meets the whole of its level's row on the right.
        partners = right[np.repeat(np.arange(len(level)), np.diff(left.indptr))]
        counts = np.diff(partners.indptr)
        partners.data *= np.repeat(left.data, counts)
        partners.indices += np.repeat(left.indices * self.width, counts)
        entries = (partners.data, partners.indices, partners.indptr[left.indptr])
        self.pairs = csr_array(entries, shape=(len(level), self.width**2))

    def select(self, which: Array) -> "SparseBetween":
        return self

    def weighted(self, K: Array) -> tuple[Array, Array]:
        shared = (self.pairs.T @ K.reshape(len(K), -1).T).T
        return np.empty(0), shared.reshape(len(K), self.width, self.width)

    def spread(self, local: Array, shared: Array) -> tuple[Array, Array]:
        """As for ``Between``, but of DBᵀ only the response's row."""
        BDBt = (self.pairs @ shared.reshape(len(shared), -1).T).T
        last_row = (self.B @ shared[:, -1].T).T
        return BDBt.reshape(-1, *self.shape), last_row.reshape(-1, 1, *self.shape[1:])
