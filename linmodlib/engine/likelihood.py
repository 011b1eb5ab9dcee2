"""The likelihood of a mixed model: ``textbook.profile_loglik`` and ``textbook.residual_loglik``.

Write V = σ²V₀. The likelihood needs just log|V₀| and the small matrix [X y]ᵀV₀⁻¹[X y], which the
steps in ``elimination`` provide. X is here its orthonormal basis Q, and y its residuals from least
squares. So generalised least squares gives not β̂ but its ``shift`` from the least squares value.
"""

import numpy as np

from linmodlib.arrays import Array
from linmodlib.engine import blocks
from linmodlib.engine.between import Between
from linmodlib.engine.elimination import CrossedStep, NestedStep, invert_symmetric
from linmodlib.engine.reduction import Layout, Products

LOG_2PI = float(np.log(2 * np.pi))


class Likelihood:
    """The likelihood at a batch of values of Λ, the root of the random effects' variance over σ².

    The effects are those of Z's rescaled columns: for t groups of r, each 1 in Z becomes 1/√r.
    Then Λ = √r σ_A/σ, and the lecture's λ = σ² + rσ²_A is σ²(1 + Λ²). Each factor's Λ has the
    axes (batch, q, q), for a level with q random effects.
    """

    def __init__(self, layout: Layout, products: Products, Lambdas: list[Array], reml: bool):
        self.layout, self.reml, self.Lambdas = layout, reml, Lambdas
        self.steps: list[NestedStep] = []
        weighted = self._eliminate_nested(products, Lambdas)
        self.log_det_V0 = sum(step.log_det for step in self.steps)
        if layout.crossed:
            groups = [layout.groups[k] for k in layout.crossed]
            self.crossed = CrossedStep(weighted, groups, [Lambdas[k] for k in layout.crossed])
            weighted = self.crossed.remaining
            self.log_det_V0 = self.log_det_V0 + self.crossed.log_det

        # Generalised least squares, with the weights V₀⁻¹.
        QV0inv_Q, QV0inv_y = weighted[:, :-1, :-1], weighted[:, :-1, -1]
        self.unscaled, self.log_det_QVQ = invert_symmetric(QV0inv_Q)  # Var(shift) / σ²
        self.shift = np.einsum("bij,bj->bi", self.unscaled, QV0inv_y)
        self.explained = np.einsum("bi,bi->b", self.shift, QV0inv_y)
        """How much less the weighted sum of squares is at β̂ than at the least squares value."""
        self.eV0inv_e = weighted[:, -1, -1] - self.explained
        self.divisor = layout.X.n_obs - reml * layout.X.rank
        self.sigma2 = self.eV0inv_e / self.divisor
        """The best σ² for this Λ: as in the lecture, a sum of squares over the multiple of log σ².

        So the search need only move Λ.
        """

    def minus_two_loglik(self, sigma2: Array) -> Array:
        """The deviance −2ℓ_p, or the REML criterion −2ℓ_R, at the given σ².

        −2ℓ_p = n log 2π + log|V| + eᵀV⁻¹e
        −2ℓ_R = −2ℓ_p + log|XᵀV⁻¹X| − 2C, with C = (p/2) log 2π
        """
        X, log_sigma2 = self.layout.X, np.log(sigma2)
        n, p = X.n_obs, X.rank
        log_det_V = n * log_sigma2 + self.log_det_V0
        profile = n * LOG_2PI + log_det_V + self.eV0inv_e / sigma2
        if not self.reml:
            return np.asarray(profile)
        # X.log_det is log|XᵀX|, which undoes the change from X to Q.
        log_det_XVX = X.log_det + self.log_det_QVQ - p * log_sigma2
        return np.asarray(profile + log_det_XVX - p * LOG_2PI)

    def _eliminate_nested(self, products: Products, Lambdas: list[Array]) -> Array:
        """[X y]ᵀV₀⁻¹[X y], for the first factor and any that it is nested in.

        It is the part within levels, plus K times the part between them. In model II the loop has
        nothing to do, and y's entry is RSS + (σ²/λ) SS_A, as in Lecture 33's equation (4).
        """
        layout = self.layout
        step = NestedStep(products.U, products.between, Lambdas[layout.chain[0]])
        self.steps.append(step)
        local, shared = step.between.weighted(step.K)
        shared += products.within_shared
        for depth, (k, nesting) in enumerate(zip(layout.chain[1:], layout.nestings, strict=True)):
            local = nesting.total(local) + (products.within_local if depth == 0 else 0)
            q = layout.groups[k].q
            triangle = blocks.triangularise(local[:, :, :q])
            between = Between(triangle[:, q:], local.shape[2] - q)
            step = NestedStep(blocks.transposed(triangle[:, :q]), between, Lambdas[k])
            self.steps.append(step)
            # Here the between part is still in the totals, at weight 1.
            local_change, shared_change = between.weighted(step.K - blocks.identity(q))
            local, shared = local[:, q:, q:] + local_change, shared + shared_change
        return shared

    def hold(self, row: Array, value: float) -> None:
        """Replace the shift by the best one for which row·shift has the given value."""
        direction = self.unscaled @ row
        multiple = (self.shift @ row - value) / (direction @ row)
        self.shift = self.shift - multiple[:, None] * direction
        self.eV0inv_e = self.eV0inv_e + multiple**2 * (direction @ row)

    def gradient(self, sigma2: Array) -> list[Array]:
        """The derivative of −2ℓ with respect to each Λ."""
        D = self._solution_squared() / sigma2[:, None, None]
        if self.reml:
            D[:, :-1, :-1] += self.unscaled
        return self._back(D)

    def effects(self) -> list[Array]:
        """û = GZᵀV⁻¹e for each group, with the axes (batch, term, level).

        In model II it is the lecture's Âᵢ = w(ȳᵢ − ȳ), where w = 1 − K. In general, [Z X y] times
        (−û, −β̂, 1) gives the conditional residuals. The pass back through the steps extends ssᵀ to
        the columns of Z, and so leaves that longer vector in y's row.
        """
        extended = self._extend(self._solution_squared())
        pairs = zip(self.layout.groups, extended, strict=True)
        return [-group.scale @ below[:, -1] for group, (_, below) in pairs]

    def conditional_variances(self) -> list[Array]:
        """The diagonal of Var(u | y) / σ², laid out as ``effects`` is."""
        size = self.layout.X.rank + 1
        extended = self._extend(np.zeros((len(self.shift), size, size)))
        pairs = zip(self.layout.groups, extended, strict=True)
        return [np.einsum("ij,bjkm,ik->bim", g.scale, block, g.scale) for g, (block, _) in pairs]

    def _extend(self, D: Array) -> list[tuple[Array, Array]]:
        self._back(D)
        extended = dict(zip(self.layout.chain, (s.extended() for s in self.steps), strict=True))
        if self.layout.crossed:
            extended.update(zip(self.layout.crossed, self.crossed.extended(), strict=True))
        return [extended[k] for k in range(len(extended))]

    def _solution_squared(self) -> Array:
        """ssᵀ, where s = (−shift, 1) turns the columns [X y] into the residuals e."""
        s = np.concatenate([-self.shift, np.ones((len(self.shift), 1))], axis=1)
        return np.asarray(np.multiply(s[:, :, None], s[:, None, :], order=blocks.order(s, s)))

    def _back(self, D: Array) -> list[Array]:
        layout, gradients = self.layout, {}
        if layout.crossed:
            crossed, D = self.crossed.back(D)
            gradients = dict(zip(layout.crossed, crossed, strict=True))
        local = np.empty(0)
        for depth, step in reversed(list(enumerate(self.steps))):
            gradients[layout.chain[depth]] = step.back(local, D)
            if depth:
                local = _join(*step.extended(), local)
                local = local.take(layout.nestings[depth - 1].parents, axis=-1)
        return [gradients[k] for k in range(len(gradients))]


def _join(diagonal: Array, below: Array, outer: Array) -> Array:
    """Put a factor's columns of D before those of the factors that it is nested in."""
    own = np.concatenate([diagonal, below], axis=1)
    if not outer.size:
        return own
    above = blocks.transposed(below[:, : outer.shape[2]])
    return np.concatenate([own, np.concatenate([above, outer], axis=1)], axis=2)
