"""Precision weights: an observation with weight w has variance σ²/w."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmodlib.arrays import Array
from linmodlib.design.columns import read_column
from linmodlib.design.intake import named_column
from linmodlib.errors import DataError

Weights = str | ArrayLike | None


def read_weights(weights: Any, data: pd.DataFrame) -> Array:
    """One number for each row, NaN where it is missing. A Series is matched by its index."""
    if isinstance(weights, str):
        return read_column(weights, named_column(data, weights)).numbers()
    if isinstance(weights, pd.Series) and not weights.index.equals(data.index):
        if not weights.index.is_unique or not weights.index.isin(data.index).any():
            raise DataError("The weights' index is not the data's. Pass weights.to_numpy().")
        weights = weights.reindex(data.index)
    shape = np.shape(np.array(weights, dtype=object) if isinstance(weights, list) else weights)
    if shape != (len(data),):
        raise DataError(
            f"Give a column's name, or one weight for each of the {len(data):,} rows. "
            f"These weights have the shape {shape}."
        )
    return read_column("weights", pd.Series(weights).set_axis(data.index)).numbers()


def check_weights(weights: Array, index: pd.Index) -> Array:
    """Refuse a weight that is not a positive number."""
    if not (usable := np.isfinite(weights) & (weights > 0)).all():
        row = int(usable.argmin())
        found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise DataError(
            f"The weight in row {index[row : row + 1].tolist()[0]!r} is {found}. A weight is the "
            "reciprocal of a variance, so it cannot be negative, infinite or missing."
        )
    return weights
