"""Newton's method on many small problems at once. It knows nothing of statistics."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linmodlib.arrays import Array

Function = Callable[[Array, Array], tuple[Array, Array]]
"""From points (one a row) and the problem that each belongs to, to values and gradients."""

MAX_STEPS = 200
LONGEST_STEP = 1.5
DIFFERENCE = 1e-5
TOLERANCE, FLAT_TOLERANCE = 1e-8, 1e-11
"""A step that gains less than the first is a ten-thousandth of a standard error, and is taken
unchecked. If it is nevertheless long, the function is flat there, and the second applies."""

SHORTEST_STEP, STUCK_TOLERANCE = 1e-9, 1e-4
FLAT, SADDLE = 1e-7, -1e-4
"""Curvatures: the least that a step assumes, and the most at which a point is a saddle."""
OFF_SADDLE, LONGEST_LAST_STEP = 0.3, 1e-3
FRESH_HESSIAN_EVERY = 8
TINY_GAIN, ROUNDING, TYPICAL_VALUE = 1e-6, 1e-12, 100
"""A step that promises a tiny gain may raise the value by this share of its size."""


class Minimum(NamedTuple):
    """A row for each problem."""

    x: Array
    value: Array
    hessian: Array
    converged: Array


@np.errstate(all="ignore")
def minimise(
    objective: Function,
    start: Array,
    costly: bool = False,
    give_up: Callable[[Array, Array], Array] | None = None,
) -> Minimum:
    """Minimise from each row of ``start``.

    The Hessian comes from differences of the gradient. When the objective is ``costly`` it is
    mostly updated from the steps already taken instead (the BFGS formula). ``give_up`` says, of
    the next points and their problems, which are not worth following.
    """
    x, active = start.copy(), np.arange(len(start))
    value, gradient, hessian = _expand(objective, x, active, rough=costly)
    reach = np.full(len(x), LONGEST_STEP)
    converged = np.zeros(len(x), dtype=bool)
    for count in range(1, MAX_STEPS):
        step, gain, hessian[active] = _step(
            gradient[active], hessian[active], reach[active], costly
        )
        short = np.abs(step).max(axis=1) < LONGEST_LAST_STEP
        done = gain < np.where(costly | short, TOLERANCE, FLAT_TOLERANCE)
        # Where rounding hides any further progress, a small gain has to do.
        stuck = reach[active] < SHORTEST_STEP
        finished = done | stuck | (give_up(x[active] + step, active) if give_up else False)
        if finished.any():
            last = done & short
            x[active[last]] += step[last]
            value[active[last]] -= gain[last] / 2
            converged[active] = done | (stuck & (gain < STUCK_TOLERANCE))
            active, step, gain = (item[~finished] for item in (active, step, gain))
            if not len(active):
                break
        trial = x[active] + step
        if costly and count % FRESH_HESSIAN_EVERY:
            new_value, new_gradient = objective(trial, active)
            new_hessian = _update(hessian[active], step, new_gradient - gradient[active])
        else:
            new_value, new_gradient, new_hessian = _expand(objective, trial, active)
        rounding = np.where(gain < TINY_GAIN, ROUNDING * (TYPICAL_VALUE + np.abs(value[active])), 0)
        better = new_value < value[active] + rounding * (count < MAX_STEPS // 2)
        moved = active[better]
        x[moved], value[moved] = trial[better], new_value[better]
        gradient[moved], hessian[moved] = new_gradient[better], new_hessian[better]
        longer = np.minimum(2 * reach[active], LONGEST_STEP)
        reach[active] = np.where(better, longer, np.abs(step).max(axis=1) / 4)
    return Minimum(x, value, hessian, converged & np.isfinite(value))


def _expand(
    objective: Function, x: Array, which: Array, rough: bool = False
) -> tuple[Array, Array, Array]:
    """The value, gradient and Hessian at each point. A point that fails has an infinite value.

    A ``rough`` Hessian is taken to be diagonal, so that one difference gives all of it.
    """
    count, size = x.shape
    shifts = np.outer([0, 1], np.ones(size)) if rough else np.eye(size + 1, size, k=-1)
    points = x[:, None, :] + DIFFERENCE * shifts
    values, gradients = objective(points.reshape(-1, size), which.repeat(len(shifts)))
    gradients = gradients.reshape(count, len(shifts), size)
    values = values[:: len(shifts)]
    failed = ~np.isfinite(values + gradients.sum(axis=(1, 2)))
    values[failed], gradients[failed] = np.inf, 0
    hessian = (gradients[:, 1:] - gradients[:, :1]) / DIFFERENCE
    if rough:
        hessian = hessian * np.eye(size)
    return values, gradients[:, 0], (hessian + hessian.swapaxes(1, 2)) / 2


def _step(
    gradient: Array, hessian: Array, reach: Array, costly: bool
) -> tuple[Array, Array, Array]:
    """A step downhill, the fall that it promises, and the Hessian to keep."""
    curvature, axes = np.linalg.eigh(hessian)
    slope = np.einsum("bik,bi->bk", axes, gradient)
    size = np.maximum(np.abs(curvature), FLAT)
    distance = np.abs(slope) / size
    # A variance of zero is always a stationary point. If it is a saddle, step off it.
    saddle = curvature < SADDLE
    distance = np.maximum(distance, OFF_SADDLE * saddle)
    gain = (distance**2 * size).sum(axis=1)
    step = np.einsum("bik,bk->bi", axes, -np.copysign(np.minimum(distance, reach[:, None]), slope))
    if costly:
        hessian = (axes * size[:, None, :]) @ axes.swapaxes(1, 2)
    return step, gain, hessian


def _update(hessian: Array, step: Array, change: Array) -> Array:
    predicted = np.einsum("bik,bk->bi", hessian, step)

    def outer(vector: Array) -> Array:
        return np.asarray(
            np.einsum("bi,bk,b->bik", vector, vector, 1 / (vector * step).sum(axis=1))
        )

    convex = ((change * step).sum(axis=1) > 0)[:, None, None]
    return np.where(convex, hessian + outer(change) - outer(predicted), hessian / 2)
