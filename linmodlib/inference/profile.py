"""Profile likelihood: hold one parameter at a value, and let the others do their best.

ζ is the signed square root of the rise in the deviance. A 95% interval holds the values at
which |ζ| < 1.96.
"""

from typing import Literal, NamedTuple

import numpy as np

from linmodlib.arrays import Array, upper_factor
from linmodlib.engine.estimation import COSTLY_WORK
from linmodlib.engine.mixed import MixedRecord
from linmodlib.engine.newton import minimise
from linmodlib.engine.objective import filled
from linmodlib.errors import ModelError
from linmodlib.formula.expressions import STEP

NEAR_ZERO, RESTART = 0.05, 0.7  # an entry of φ below the first is also tried from the second
SMALLEST_SIGMA = 1e-6  # as a share of σ̂
# The search for a crossing aims a little past it, and widens by a bounded factor each time.
OVERSHOOT, MOST_WIDENING, MOST_STEPS = 1.2, 4, 60
CROSSING_TOLERANCE = 1e-9  # as a share of the interval that holds it


class Parameter(NamedTuple):
    """One effect's standard deviation, two effects' correlation, σ or βᵢ."""

    kind: Literal["sd", "correlation", "sigma", "beta"]
    position: int = 0
    """The position of the group, or of the coefficient."""
    terms: tuple[int, ...] = ()


class Profile:
    """The profile of one parameter of a fit. REML has no profile of a coefficient.

    The free parameters φ are log σ and a triangular root of each group's covariance. The target's
    effects come first in their root, so that holding the target just overwrites an entry or two.
    """

    def __init__(self, record: MixedRecord, target: Parameter, estimate: float) -> None:
        self.record, self.target, self.estimate = record, target, estimate
        self.sigma, self.lowest = float(np.sqrt(record.sigma2[0])), -2 * record.loglik[0]
        self.patterns, self.units, self.to_Lambda, start = [], [], [], []
        for k, (root, group) in enumerate(zip(record.G_roots, record.Z, strict=True)):
            first = list(target.terms) if k == target.position else []
            order = first + [i for i in range(group.q) if i not in first]
            free = np.tril(group.correlated[np.ix_(order, order)])
            triangle = upper_factor(root[0, order].T).T
            triangle *= np.where(triangle.diagonal() < 0, -1, 1)
            noise = self.sigma * np.linalg.norm(group.scale[order], axis=1)
            units = np.maximum(np.linalg.norm(triangle, axis=1), noise)[:, None]
            entries = triangle / units
            if first and target.kind == "correlation":
                entries[[0, 1], [0, 1]] = np.sqrt(np.linalg.norm(entries[:2], axis=1))
            self.patterns.append(free)
            self.units.append(units)
            self.to_Lambda.append(np.linalg.inv(group.scale)[:, order])
            start.append(np.arcsinh(entries[free]))
        ranges = {
            "sd": (0, np.inf),
            "correlation": (-1, 1),
            "sigma": (SMALLEST_SIGMA * self.sigma, np.inf),
        }
        self.range = ranges.get(target.kind, (-np.inf, np.inf))
        self.visited = {estimate: (0.0, np.concatenate([*start, [0.0]]))}

    def zeta(self, value: float) -> float:
        """ζ at one value, starting from the nearest value already visited."""
        if value not in self.visited:
            nearest = min(self.visited, key=lambda known: abs(known - value))
            start = self.visited[nearest][1][None]
            costly = self.record.objective.layout.work > COSTLY_WORK
            if not costly:
                # A variance that has reached zero on the way may belong elsewhere by now.
                start = np.vstack([start, np.where(np.abs(start) < NEAR_ZERO, RESTART, start)])
            found = minimise(lambda phi, _: self._held(phi, value), start, costly)
            best = found.value.argmin()
            rise = np.sqrt(max(found.value[best] - self.lowest, 0))
            self.visited[value] = (np.copysign(rise, value - self.estimate), found.x[best])
        return float(self.visited[value][0])

    def crossing(self, zeta: float) -> float:
        """The value at which the profile reaches ζ, or the end of its range if it never does."""
        from scipy.optimize import brentq

        inner, distance = self.estimate, zeta * self._rough_error()
        for _ in range(MOST_STEPS):
            outer = float(np.clip(self.estimate + distance, *self.range))
            reached = abs(self.zeta(outer) / zeta)
            if reached >= 1:
                xtol = CROSSING_TOLERANCE * abs(outer - inner)
                return float(brentq(lambda x: self.zeta(x) - zeta, inner, outer, xtol=xtol))
            if outer in self.range:
                return 0.0 if self.target.kind == "sigma" else outer
            inner, distance = outer, distance * OVERSHOOT / max(reached, OVERSHOOT / MOST_WIDENING)
        raise ModelError("The profile does not rise far enough. Try method='bootstrap'.")

    def interval(self, level: float) -> Array:
        """The lower and upper limit."""
        from scipy.special import ndtri

        return np.array([self.crossing(zeta) for zeta in ndtri([(1 - level) / 2, (1 + level) / 2])])

    def curve(self, reach: float = 2.8, steps: int = 20) -> list[tuple[float, float]]:
        """Values and their ζ, out to ±reach on each side of the estimate."""
        estimate, shares = self.estimate, np.linspace(0, 1, steps + 1)
        # The points crowd towards the estimate on the long side, where the curve bends most.
        below = (self.crossing(-reach) - estimate) * shares
        above = (self.crossing(reach) - estimate) * shares**1.5
        values = np.clip(estimate + np.concatenate([below, above]), *self.range)
        return sorted({value: self.zeta(value) for value in values.tolist()}.items())

    def _rough_error(self) -> float:
        target, record = self.target, self.record
        if target.kind == "beta":
            row = self.record.X.inverse[target.position]
            return self.sigma * float(np.sqrt(row @ self.record.likelihood.unscaled[0] @ row))
        if target.kind == "sigma":
            return self.sigma / float(np.sqrt(2 * record.X.n_obs))
        size = 1 if target.kind == "correlation" else self.units[target.position][0, 0]
        return float(size / np.sqrt(2 * record.Z[target.position].size))

    def _parameters(self, phi: Array, value: float) -> tuple[list[Array], Array]:
        """Each Λ and σ, with the target held at the value."""
        target = self.target
        sigma = self.sigma * np.exp(phi[:, -1])
        if target.kind == "sigma":
            sigma[:] = value
        Lambdas = []
        for k, root in enumerate(filled(self.patterns, np.sinh(phi))):
            if k == target.position and target.kind == "sd":
                root[:, 0, 0] = value / self.units[k][0, 0]
            elif k == target.position and target.kind == "correlation":
                # Squares keep both standard deviations positive, and so the correlation's sign.
                root[:, 0, 0] **= 2
                root[:, 1, :2] = np.outer(root[:, 1, 1] ** 2, [value, np.sqrt(1 - value**2)])
            Lambdas.append(self.to_Lambda[k] @ (root * self.units[k]) / sigma[:, None, None])
        return Lambdas, sigma

    def _held(self, phi: Array, value: float) -> tuple[Array, Array]:
        """−2ℓ and its gradient at each row of φ."""
        # A tiny imaginary step gives the parameters' derivatives with no rounding error.
        stepped = phi[:, None, :] + STEP * np.eye(phi.shape[1])
        Lambdas, sigma = self._parameters(stepped.reshape(-1, phi.shape[1]), value)
        # The axes are (row of φ, entry that was stepped, ...).
        Lambdas = [Lambda.reshape(*phi.shape, *Lambda.shape[1:]) for Lambda in Lambdas]
        sigma = sigma.reshape(phi.shape)
        values, gradients = np.empty(len(phi)), np.empty(phi.shape)
        for batch, likelihood in self.record.objective.in_batches([L[:, 0].real for L in Lambdas]):
            if self.target.kind == "beta":
                row = self.record.X.inverse[self.target.position]
                best = row @ self.record.likelihood.shift[0]
                likelihood.hold(row, best + value - self.estimate)
            sigma2 = sigma[batch, 0].real ** 2
            values[batch] = likelihood.minus_two_loglik(sigma2)
            by_log_sigma = 2 * (likelihood.divisor - likelihood.eV0inv_e / sigma2)
            gradients[batch] = by_log_sigma[:, None] * np.log(sigma[batch]).imag
            for Lambda, slope in zip(Lambdas, likelihood.gradient(sigma2), strict=True):
                gradients[batch] += np.einsum("baij,bij->ba", Lambda[batch].imag, slope)
        return values, gradients / STEP.imag
