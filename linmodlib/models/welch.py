"""Welch's test that group means are equal, which lets each group have its own variance.

With weights wᵢ = nᵢ/sᵢ², their weighted mean m, and h = Σ (1 − wᵢ/Σw)² / (nᵢ − 1) / (t² − 1),

    F = Σ wᵢ (ȳᵢ − m)² / (t − 1) / (1 + 2 (t − 2) h)   on t − 1 and 1/(3h) df
"""

import numpy as np
import pandas as pd

from linmodlib.arrays import Array
from linmodlib.design.factors import Factor
from linmodlib.errors import ModelError, listing
from linmodlib.inference.linear_functions import FTest, f_columns, f_test
from linmodlib.models.fixed_part import FixedPart
from linmodlib.models.linear import fixed_frame
from linmodlib.tables import Table


def welch(formula: str, data: pd.DataFrame) -> Table:
    """Test that the groups in ``"y ~ group"`` have one mean, without assuming one variance.

    R: ``oneway.test(y ~ group, data)``.

    Args:
        formula: A response and one factor.
        data: A DataFrame with a row for each observation.

    Returns:
        A Table of ``df``, ``den_df``, ``statistic`` and ``p_value``, in one row.

    Example:
        >>> data = lml.load_dataset("caffeine")
        >>> lml.welch("Taps ~ Dose", data)
        Welch's one-way test (unequal variances)
        Response: Taps
             NumDF  DenDF F value  Pr(>F)
        Dose     2 17.936  5.6113 0.01281 *
        ---
        Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

    See "When the variances stay unequal" in lectures/two_factors.ipynb.
    """
    frame = fixed_frame(formula, data)
    if len(frame.variables) != 1:
        raise ModelError(
            "Welch's test takes one factor, as in 'y ~ group'. To compare the combinations of "
            "several, first join them in one column."
        )
    if not frame.factors:
        [name] = frame.variables
        raise ModelError(f"{name} is numeric. If its values name groups, write factor({name}).")
    fixed = FixedPart(frame)
    [(name, factor)] = frame.factors.items()
    columns = f_columns([_test(frame.y, factor)])
    title, heading = "Welch's one-way test (unequal variances)", [f"Response: {fixed.response}"]
    return Table(columns, [name], "anova", title, heading, fixed.row_notes() + fixed.warnings)


def _test(y: Array, groups: Factor) -> FTest:
    codes, t, n = groups.codes, groups.size, np.bincount(groups.codes)
    # Measuring from one of a group's own values makes a constant group's variance exactly zero.
    origin = np.empty(t)
    origin[codes] = y
    offsets = y - origin[codes]
    mean_offset = np.bincount(codes, offsets) / n
    sum_sq = np.bincount(codes, (offsets - mean_offset[codes]) ** 2)
    if not sum_sq.all():
        fault = "fewer than two rows" if n.min() < 2 else "the same value in every row"
        faulty = np.array(groups.levels)[n < 2 if n.min() < 2 else sum_sq == 0]
        raise ModelError(
            f"Welch's test needs a variance from every group, but found {fault} for "
            f"{listing(faulty)}. Leave such groups out, or use lm, which pools the variances."
        )

    means, w = origin - origin[0] + mean_offset, n / (sum_sq / (n - 1))
    h = np.sum((1 - w / w.sum()) ** 2 / (n - 1)) / (t**2 - 1)
    between = w @ (means - np.average(means, weights=w)) ** 2 / (t - 1)
    return f_test(between / (1 + 2 * (t - 2) * h), t - 1, 1 / (3 * h))
