"""Refitting a model to many responses, a batch at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmodlib.arguments import as_floats, check_count
from linmodlib.arrays import Array, check_size, slices
from linmodlib.engine.mixed import Record
from linmodlib.errors import DataError
from linmodlib.models.variances import Roots

Seed = int | np.random.Generator | None

QUIET_SECONDS = 3


def as_responses(responses: ArrayLike, n_obs: int) -> Array:
    """A finite array with one response in each column."""
    Y = as_floats(responses, DataError("The responses must be an array of numbers."))
    Y = Y[:, None] if Y.ndim == 1 else Y
    if Y.ndim != 2 or len(Y) != n_obs or not Y.size:
        raise DataError(
            f"The responses need {n_obs:,} rows, one for each observation, and a column for each "
            f"response, but their shape is {Y.shape}."
        )
    if not np.isfinite(Y).all():
        row, column = np.argwhere(~np.isfinite(Y))[0]
        raise DataError(f"Response {column} is missing or infinite in row {row}. Fill it in.")
    return Y


def progress_bar(*steps: Iterable[Any], **options: Any) -> Any:
    """A tqdm bar that shows only if the job is long. Setting TQDM_DISABLE=1 turns it off."""
    from tqdm import tqdm

    return tqdm(*steps, delay=QUIET_SECONDS, leave=False, **options)


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices of the responses. A long job shows its progress."""
    if count <= size:
        yield slice(0, count)
        return
    with progress_bar(total=count, desc="Refitting", unit=" fits") as progress:
        for batch in slices(count, size):
            yield batch
            progress.update(batch.stop - batch.start)


def draw(
    record: Record, count: int, seed: Seed, mean: Array | None = None, at: Roots | None = None
) -> Array:
    """Responses mean + Zu + ε, one a column: from the fitted model, unless told otherwise."""
    check_size("The simulation", record.X.n_obs, count, "Simulate fewer at a time.")
    roots, sigma2 = at or ([root[0] for root in record.G_roots], record.sigma2[0])
    # One row of draws for each response, so that a seed gives the same ones in any batches.
    start, width = record.X.n_obs, record.X.n_obs + sum(group.width for group in record.Z)
    draws = np.random.default_rng(seed).standard_normal((count, width))
    Y = error_sd(record, sigma2) * draws[:, :start]
    Y += (record.y - record.e)[:, 0] if mean is None else mean
    for group, root in zip(record.Z, roots, strict=True):
        for loading in (group.z @ np.linalg.solve(group.scale, root)).T:
            effects = draws[:, start : (start := start + group.size)].take(group.codes, axis=1)
            effects *= loading
            Y += effects
    return np.asarray(Y.T)


def simulated(record: Record, count: int, seed: Seed, batch_size: int) -> Iterator[Array]:
    """Responses from a fitted model, a batch at a time."""
    check_count("n_boot", count)
    generator = np.random.default_rng(seed)
    for batch in batches(count, batch_size):
        yield draw(record, batch.stop - batch.start, generator)


def error_sd(record: Record, sigma2: float) -> Any:
    """σ, or with weights σ/√wᵢ."""
    return np.sqrt(sigma2 / (1 if record.X.weights is None else record.X.weights))


def stack(estimates: Iterable[dict[str, Array]]) -> pd.DataFrame:
    """Join the estimates of several batches."""
    parts = list(estimates)
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
