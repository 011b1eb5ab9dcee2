"""−2ℓ as a function of the θ that the search moves.

The free entries of each Λ are sinh θ, with θ unconstrained. Γ = ΛΛᵀ can then never be negative,
a variance of zero is the ordinary point θ = 0, and a large variance is handled on a log scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linmodlib.arrays import Array, slices
from linmodlib.engine.likelihood import Likelihood
from linmodlib.engine.reduction import Layout, Products

BATCH_NUMBERS = 150_000
"""How many numbers the products of one batch may take, and still fit in the processor's cache."""


@dataclass(frozen=True)
class Objective:
    """−2ℓ with β and σ² at their best. Each row of θ is a trial value, for one of the responses."""

    layout: Layout
    products: Products
    reml: bool

    @cached_property
    def patterns(self) -> list[Array]:
        """For each group, the entries of Λ that are free."""
        return [np.tril(group.correlated) for group in self.layout.groups]

    @cached_property
    def on_diagonal(self) -> Array:
        return np.concatenate([np.eye(len(free), dtype=bool)[free] for free in self.patterns])

    @cached_property
    def _column_heads(self) -> Array:
        """For each entry of θ, the entry on the diagonal of its column."""
        places = [(k, j) for k, free in enumerate(self.patterns) for j in np.nonzero(free)[1]]
        return np.array([places.index(place) for place in places])

    def signed(self, theta: Array) -> Array:
        """The θ with the same Γ and no negative entry on a diagonal."""
        return np.where(theta[:, self._column_heads] < 0, -theta, theta)

    def Lambdas(self, theta: Array) -> list[Array]:
        return filled(self.patterns, np.sinh(theta))

    def entries(self, matrices: list[Array]) -> Array:
        pairs = zip(matrices, self.patterns, strict=True)
        return np.concatenate([matrix[:, free] for matrix, free in pairs], axis=1)

    def at(self, Lambdas: list[Array]) -> Likelihood:
        return Likelihood(self.layout, self.products, Lambdas, self.reml)

    def in_batches(
        self, Lambdas: list[Array], response: Array | None = None
    ) -> Iterator[tuple[slice, Likelihood]]:
        """The likelihood at any number of trial values, a few at a time."""
        for batch in slices(len(Lambdas[0]), max(BATCH_NUMBERS // self.layout.stored, 1)):
            products = self.products if response is None else self.products.select(response[batch])
            yield batch, Likelihood(self.layout, products, [L[batch] for L in Lambdas], self.reml)

    def values(self, theta: Array, response: Array | None = None) -> Array:
        """−2ℓ at each row of θ; or at a single row, for every response."""
        batches = self.in_batches(self.Lambdas(theta), response)
        return np.concatenate([at.minus_two_loglik(at.sigma2) for _, at in batches])

    def __call__(self, theta: Array, response: Array) -> tuple[Array, Array]:
        """The values and their gradients."""
        values, gradients = np.empty(len(theta)), np.empty(theta.shape)
        for batch, likelihood in self.in_batches(self.Lambdas(theta), response):
            values[batch] = likelihood.minus_two_loglik(likelihood.sigma2)
            gradients[batch] = self.gradient(likelihood, theta[batch])
        return values, gradients

    def gradient(self, likelihood: Likelihood, theta: Array) -> Array:
        """The gradient with respect to θ."""
        return np.asarray(self.entries(likelihood.gradient(likelihood.sigma2)) * np.cosh(theta))


def filled(patterns: list[Array], entries: Array) -> list[Array]:
    """A batch of matrices for each pattern, whose free places take the ``entries`` in turn."""
    matrices, start = [], 0
    for free in patterns:
        matrices.append(np.zeros((len(entries), *free.shape), dtype=entries.dtype))
        matrices[-1][:, free] = entries[:, start : (start := start + int(free.sum()))]
    return matrices
