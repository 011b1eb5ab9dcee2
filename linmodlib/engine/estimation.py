"""Find the variances that maximise the likelihood, which may have more than one peak.

Newton's method climbs from the moment estimates. It climbs again from any other peak that shows
as one variance is swept over its range, and from scattered points if several are weakly known.
"""

import numpy as np

from linmodlib.arrays import Array
from linmodlib.engine.newton import Minimum, minimise
from linmodlib.engine.objective import Objective

SWEEP, SWEEP_STEP = [0, 0.3, 0.7, 1.2, 1.9, 2.7, 3.6], 0.9
"""Values of θ, which go on by steps to any larger estimate. Each about doubles the last's SD."""

CONFLICT = 50
"""Slopes within levels and over all rows that differ by this χ² may each have a peak."""

RESTARTS = 8
NEAR = 0.25
"""A restart that comes this close to the first answer would only find it again."""

RESTART_SPREAD, RESTART_LOW, RESTART_HIGH = 1.5, 0.05, 3
"""Restarts scatter θ with this standard deviation, but one starts low and one at least high."""

CLEARLY_BETTER, AS_GOOD, NO_WORSE = -1e-9, 1e-6, 1e-10
"""The rises in −2ℓ at which to replace a converged answer, a failed one, and a θ near zero."""

UNSHRUNK_ALONE, UNSHRUNK = 1e6, 100
"""A Λ so large that the effects are hardly shrunk: with one variance, and with several."""

START_RATIOS = (0.1, 1e12)
"""The least and greatest variance, over σ², to start from."""

LEAST_CURVATURE = 1e-9

VAST = 7.0
"""A θ above this is a standard deviation over 500 times the noise in a level's mean, σ/√r."""

WEAK = 5
"""A θ within this many standard errors of zero is weakly known."""

ZERO, NEARLY_ZERO = 1e-7, (2e-2, 1e-4)
"""A θ below the first is zero. One below the others is, if that makes the fit no worse."""

COSTLY_WORK, RESTART_WORK = 100_000, 300_000
"""The ``Layout.work`` above which to save on Hessians and sweeps, and on scattered restarts."""


@np.errstate(all="ignore")
def estimate(objective: Objective) -> Minimum:
    """The best θ for each response."""
    work, alone = objective.layout.work, len(objective.on_diagonal) == 1
    start, conflict = _start(objective)
    best = minimise(objective, start, costly=work > COSTLY_WORK)
    if alone or work <= COSTLY_WORK or conflict:
        _restart(objective, best, *_other_dips(objective, best))
    doubtful = ~best.converged
    if not alone:
        # Beside a vast variance the likelihood is too flat to show that another was left behind.
        worth_it = (work < RESTART_WORK) | (np.abs(best.x).max(axis=1) > VAST)
        doubtful |= worth_it & _weak(objective, best)
    if doubtful.any():
        _restart(objective, best, *_scattered(objective, best, np.flatnonzero(doubtful)))
    _settle_zeros(objective, best)
    return best


def _start(objective: Objective) -> tuple[Array, bool]:
    """Moment estimates: the covariance of the unshrunken effects, less their sampling noise.

    The columns of Z are scaled to make that noise about σ²I. For ML the covariance is divided by
    t, not t − 1. So with one balanced factor this is Lecture 33's (1) or (5), unless it is raised
    to the least of the ``START_RATIOS``. Also say whether that fit's slopes are in ``CONFLICT``
    with those of least squares.
    """
    layout, count = objective.layout, len(objective.products.within_shared)
    # Among several effects a little shrinkage is needed, or a level with few rows gives wild ones.
    width = np.full((count, 1, 1), UNSHRUNK_ALONE if len(objective.on_diagonal) == 1 else UNSHRUNK)
    likelihood = objective.at([width * np.eye(len(free)) for free in objective.patterns])
    within_df = likelihood.divisor - layout.groups[layout.chain[0]].width + objective.reml
    sigma2 = likelihood.eV0inv_e[:, None, None] / max(within_df, layout.X.n_obs / 4)
    Lambdas = []
    for group, effects in zip(layout.groups, likelihood.effects(), strict=True):
        u = np.linalg.inv(group.scale) @ effects
        spread = u @ u.swapaxes(1, 2) / (sigma2 * (u.shape[2] - objective.reml))
        spread = np.nan_to_num(spread, posinf=0, neginf=0)
        sizes, axes = np.linalg.eigh(spread * group.correlated)
        sizes = np.clip(sizes - 1, *START_RATIOS)[:, None, :]
        Lambdas.append(np.linalg.cholesky((axes * sizes) @ axes.swapaxes(1, 2)))
    conflict = (likelihood.explained > CONFLICT * likelihood.sigma2).any()
    return np.arcsinh(objective.entries(Lambdas)), bool(conflict)


def _other_dips(objective: Objective, best: Minimum) -> tuple[Array, Array]:
    """Where −2ℓ dips as each variance is swept with the rest held, and for which response."""
    theta, diagonal = objective.signed(best.x), objective.on_diagonal
    sweep = np.r_[SWEEP, np.arange(SWEEP[-1] + SWEEP_STEP, theta.max(), SWEEP_STEP)]
    swept = np.eye(len(diagonal), dtype=bool)[diagonal]
    # The axes are (response, variance, point of the sweep, entry of θ).
    points = np.where(swept[:, None], sweep[:, None], theta[:, None, None])
    owner = np.indices(points.shape[:3])[0]
    if len(diagonal) == 1 < len(theta):  # nothing is held, so all the responses share each point
        values = np.column_stack([objective.values(point[None]) for point in points[0, 0]])
    else:
        values = objective.values(points.reshape(-1, len(diagonal)), owner.ravel())
    rises = np.diff(values.reshape(owner.shape), prepend=np.inf, append=np.inf) > 0
    edges, found = np.r_[-np.inf, sweep, np.inf], theta[:, diagonal, None]
    known = (edges[:-2] < found) & (found < edges[2:])
    dips = ~rises[..., :-1] & rises[..., 1:] & ~known
    return points[dips], owner[dips]


def _weak(objective: Objective, found: Minimum) -> Array:
    """Whether a variance is within a few standard errors of zero."""
    curvature, axes = np.linalg.eigh(found.hessian)
    variance = np.einsum("bik,bk->bi", axes**2, 2 / np.maximum(curvature, LEAST_CURVATURE))
    return np.asarray((found.x**2 < WEAK**2 * variance)[:, objective.on_diagonal].any(axis=1))


def _scattered(objective: Objective, best: Minimum, responses: Array) -> tuple[Array, Array]:
    """Some starts for each of these responses, and the response that each is for."""
    size = best.x.shape[1]
    count = min(2 * size, RESTARTS)
    starts = np.random.default_rng(0).normal(scale=RESTART_SPREAD, size=(count, size))
    starts = np.tile(starts, (len(responses), 1))
    high = np.abs(best.x[responses]).max(axis=1, initial=RESTART_HIGH)
    starts[::count] = RESTART_LOW * objective.on_diagonal
    starts[1::count] = np.outer(high, objective.on_diagonal)
    return starts, responses.repeat(count)


def _restart(objective: Objective, best: Minimum, starts: Array, owner: Array) -> None:
    """Search again from each start, and keep whatever is better for its owner."""
    if not len(starts):
        return
    known = np.where(best.converged[:, None], objective.signed(best.x), np.inf)[owner]

    def is_known(theta: Array, which: Array) -> Array:
        return np.asarray(np.abs(objective.signed(theta) - known[which]).max(axis=1) < NEAR)

    found = minimise(lambda x, i: objective(x, owner[i]), starts, give_up=is_known)
    to_beat = best.value + np.where(best.converged, CLEARLY_BETTER, AS_GOOD)
    better = np.flatnonzero(found.converged & (found.value < to_beat[owner]))
    for start in better[np.argsort(-found.value[better])]:
        for kept, new in zip(best, found, strict=True):
            kept[owner[start]] = new[start]


def _settle_zeros(objective: Objective, best: Minimum) -> None:
    """Make exactly zero the entries that are zero as far as the likelihood can tell."""
    best.x[np.abs(best.x) < ZERO] = 0
    for limit in NEARLY_ZERO:
        small = (np.abs(best.x) < limit) & (best.x != 0)
        rows = np.flatnonzero((small & objective.on_diagonal).any(axis=1))
        if len(rows):
            trial = np.where(small[rows], 0, best.x[rows])
            no_worse = objective.values(trial, rows) < best.value[rows] + NO_WORSE
            best.x[rows[no_worse]] = trial[no_worse]
