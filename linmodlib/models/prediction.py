"""Predictions from the fixed part of a model, with their intervals."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linmodlib.arguments import check_choice
from linmodlib.arrays import Array
from linmodlib.design.factors import Factor, cells
from linmodlib.design.fixed import distinct_rows
from linmodlib.design.frame import Source, Variables, match_levels
from linmodlib.design.random import Group
from linmodlib.inference.adjustments import Adjustment
from linmodlib.inference.linear_functions import Coefficients, Estimates, estimable
from linmodlib.models.fixed_part import FixedPart


class NewRows:
    """The rows to predict, coded as the fitted ones were. Without ``new``, the fitted rows."""

    def __init__(self, fixed: FixedPart, new: Any, also: Sequence[str] = ()) -> None:
        frame, coding, self._fixed = fixed.frame, fixed.coding, fixed
        self.source = None if new is None else Source(new, frame.memory)
        self.variables: Variables = frame.variables
        self.missing, self.index = np.zeros(frame.n_obs, dtype=bool), frame.index
        if self.source is not None:
            labels = [*coding.labels, *also]
            self.missing = self.source.missing(frame.formula.variables[name] for name in labels)
            self.variables = frame.recode(self.source, labels, self.missing)
            self.index = self.source.data.index
        variables, count, cell = distinct_rows(coding, self.variables, len(self.index))
        self._X = coding.matrix(variables, count, sparse=coding.mostly_zeros)
        self._cell = slice(None) if cell is None else cell

    def fixed_part(self, beta: Array) -> Array:
        """Xβ̂, with NaN where a predictor is missing or the data cannot estimate the mean."""
        unknown = ~estimable(self._X, self._fixed.X.null_space)[self._cell] & ~self.missing
        if unknown.any():
            warnings.warn(
                f"{unknown.sum():,} of the predictions cannot be estimated, because of an empty "
                "cell or aliasing, and are NaN.",
                stacklevel=4,
            )
        padded = np.zeros(self._X.shape[1])
        padded[self._fixed.X.kept] = beta
        return np.where(self.missing | unknown, np.nan, (self._X @ padded)[self._cell])

    def codes(self, group: Group) -> Array:
        """Each row's level of a group, or -1 if it is new or missing."""
        if self.source is None:
            return group.codes
        parts = []
        for (label, fitted), known in zip(group.parts.items(), group.level_codes, strict=True):
            node = self._fixed.frame.formula.variables[label]
            new = match_levels(self.source.factor(node, self.source.missing([node])), fitted)
            parts.append(Factor(np.concatenate([known, new]) + 1, np.arange(fitted.size + 1)))
        cell, levels = cells(parts)
        code = np.full(len(levels[0]), -1)
        code[cell[: group.size]] = np.arange(group.size)
        return code[cell[group.size :]]

    def series(self, estimate: Array) -> "pd.Series[float]":
        return pd.Series(estimate, self.index, name="estimate")

    def in_basis(self, which: Array) -> Array:
        """Some rows of X, in the coding that makes the fitted X orthonormal."""
        X = self._fixed.X
        return np.asarray(self._X[:, X.kept] @ X.inverse)[self._cell][which]

    def errors(
        self, estimate: Array, coefficients: Coefficients, noise: Any, interval: str
    ) -> Estimates:
        """Those of Xβ̂. ``noise`` is the variance of a new observation about its mean."""
        check_choice("interval", interval, ["confidence", "prediction", None])
        _, error, df = (column[self._cell] for column in coefficients.estimates(self._X))
        error = np.sqrt(error**2 + noise) if interval == "prediction" else error
        error[np.isnan(estimate)] = np.nan
        return Estimates(estimate, error, df)

    def with_intervals(self, estimates: Estimates, level: float) -> pd.DataFrame:
        columns = {"estimate": estimates.estimate, "std_error": estimates.std_error}
        return pd.DataFrame(columns | Adjustment().intervals(estimates, level), index=self.index)
