"""t tests and intervals for a family of estimates, adjusted for their number."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from linmodlib.arguments import check_probability
from linmodlib.arrays import Array
from linmodlib.errors import ModelError, suggestion
from linmodlib.inference.linear_functions import Estimates

if TYPE_CHECKING:
    from linmodlib.inference.studentized_range import Largest

ADJUSTMENTS = {
    "none": "",
    "tukey": "P-values and intervals are adjusted by Tukey's method for {means:,} means.",
    "dunnett": "P-values and intervals are adjusted by Dunnett's method for {tests}.",
    "bonferroni": "P-values and intervals are adjusted by Bonferroni's method for {tests}.",
    "holm": "P-values are adjusted by Holm's method for {tests}, limits by Bonferroni's.",
    "fdr": "P-values are adjusted for the false discovery rate in {tests}, limits by Bonferroni's.",
    "scheffe": "P-values and intervals are adjusted by Scheffé's method for {means:,} means.",
}


def adjustment_name(adjust: str | None) -> str:
    """The method's name in its standard spelling. R also calls Benjamini and Hochberg's BH."""
    name = str(adjust).lower().replace("é", "e")
    name = "fdr" if name == "bh" else name
    if name not in ADJUSTMENTS:
        raise ModelError(f"There is no adjustment {adjust!r}. {suggestion(name, ADJUSTMENTS)}")
    return name


@dataclass(frozen=True)
class Adjustment:
    """A method for contrasts among some number of means. By default, none."""

    name: str = "none"
    means: int = 2
    largest: "Largest | None" = None
    """The distribution of the largest statistic, for Tukey's and Dunnett's methods."""

    def tests(self, estimates: Estimates) -> dict[str, Array]:
        """The columns ``statistic`` and ``p_value``, which is two-sided."""
        with np.errstate(invalid="ignore"):
            t = estimates.estimate / estimates.std_error
        return {"statistic": t, "p_value": self._p_values(np.abs(t), estimates.df)}

    def _p_values(self, t: Array, df: Array) -> Array:
        from scipy.special import fdtrc, stdtr

        if self.largest:
            return self.largest.sf(np.sqrt(2) * t, df)
        if self.name == "scheffe":
            return fdtrc(self.means - 1, df, t**2 / (self.means - 1))
        p = 2 * stdtr(df, -t)
        tests = np.count_nonzero(~np.isnan(p))
        if self.name == "bonferroni":
            p *= tests
        elif self.name == "holm":
            rising = np.argsort(p)[:tests]
            p[rising] = np.maximum.accumulate(p[rising] * np.arange(tests, 0, -1))
        elif self.name == "fdr":
            falling = np.argsort(p)[:tests][::-1]
            p[falling] = np.minimum.accumulate(p[falling] * tests / np.arange(tests, 0, -1))
        return np.minimum(p, 1)

    def intervals(self, estimates: Estimates, level: float) -> dict[str, Array]:
        """The columns ``conf_low`` and ``conf_high``."""
        from scipy.special import fdtri, stdtrit

        check_probability("level", level)
        known = ~np.isnan(estimates.estimate)
        df, which = np.unique(estimates.df[known], return_inverse=True)
        if self.largest:
            critical = self.largest.quantile(level, df) / np.sqrt(2)
        elif self.name == "scheffe":
            critical = np.sqrt((self.means - 1) * fdtri(self.means - 1, df, level))
        else:
            tests = 1 if self.name == "none" else max(known.sum(), 1)
            critical = -stdtrit(df, (1 - level) / (2 * tests))
        margin = estimates.std_error.copy()
        margin[known] *= critical[which]
        return {"conf_low": estimates.estimate - margin, "conf_high": estimates.estimate + margin}
