"""Tables of marginal means or slopes, Lβ̂, and of contrasts among them, cᵀLβ̂."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linmodlib.arguments import check_choice, check_probability
from linmodlib.arrays import Array, Matrix, check_size, slices
from linmodlib.errors import ModelError
from linmodlib.formula.inverse import Inverse
from linmodlib.inference.adjustments import ADJUSTMENTS, Adjustment, adjustment_name
from linmodlib.inference.letters import compact_letters
from linmodlib.inference.linear_functions import Coefficients, Estimates
from linmodlib.models import contrasts
from linmodlib.models.cells import Cells
from linmodlib.models.contrasts import Contrasts, Weights
from linmodlib.tables import Table

MAX_COMPARISONS = 2_000_000
MAX_DUNNETT = 1_000
NOT_ESTIMABLE = "nonEst: the data cannot estimate this, because of an empty cell or aliasing."
Columns = dict[str, Array]
Family = Callable[[list[int]], Contrasts | None]
"""From the levels that one level of ``by`` has, to the contrasts among them."""


class MeanTables:
    """The tables that can be made from some cells, at one confidence level and on one scale."""

    def __init__(
        self, cells: Cells, coefficients: Coefficients, level: float, scale: str = "model"
    ) -> None:
        check_probability("level", level)
        check_choice("scale", scale, ["model", "response"])
        self.cells, self.coefficients, self.level = cells, coefficients, level
        frame = cells.grid.frame
        assert frame.formula.response
        self.response = frame.formula.response
        self.inverse = Inverse(self.response, frame.value) if scale == "response" else None
        if self.inverse and cells.slope:
            raise ModelError("Slopes are on the model's scale only. Leave out scale=.")

    def means(self, letters: bool | str = False) -> Table:
        cells, notes = self.cells, []
        estimates = self.coefficients.estimates(cells.L)
        columns = estimates._asdict() | Adjustment().intervals(estimates, self.level)
        header = f"{cells.slope}.trend" if cells.slope else "emmean"
        if self.inverse:
            columns, header = _transformed(columns, self.inverse), "response"
            notes.append(f"Transformed back from {self.response.label}.")
        if letters:
            adjust = self._for_all_pairs(letters if isinstance(letters, str) else "tukey")
            testable = np.where(np.isnan(estimates.std_error), np.nan, columns["estimate"])
            columns["letters"] = self._letters(testable, adjust)
            method = {"none": "unadjusted", "fdr": "false discovery rate"}.get(adjust)
            within = ", within each level after |" * bool(cells.within)
            notes += [
                f"Those that share no letter differ at the {1 - self.level:.4g} level "
                f"({method or adjust.title()}{within}).",
                "Sharing a letter does not show that they are equal.",
            ]
        names = [
            self._row(cells.levels[level], family)
            for family, rows in cells.families.items()
            for level in cells.level_of[rows]
        ]
        return self._table(columns, names, header, notes)

    def pairwise(self, adjust: str | None, control: Any) -> Table:
        cells, sign = self.cells, "/" if self.inverse else "-"
        if adjust == "auto":
            adjust = "tukey" if control is None else "dunnett"
        adjust = self._for_all_pairs(adjust) if control is None else adjustment_name(adjust)
        base = None if control is None else cells.position(control)

        def family(levels: list[int]) -> Contrasts | None:
            if base is not None and base not in levels:
                return None
            names = [cells.levels[level] for level in levels]
            return contrasts.pairs(names, sign, None if base is None else levels.index(base))

        return self._compare(family, adjust)

    def contrast(self, given: Weights, adjust: str) -> Table:
        names, weights = contrasts.by_hand(given, self.cells.levels, self.cells.position)
        adjust = _without_control(adjust, (np.count_nonzero(weights, axis=1) == 2).all())

        def family(levels: list[int]) -> Contrasts:
            whole = np.flatnonzero(~np.delete(weights, levels, axis=1).any(axis=1))
            own = weights[whole][:, levels]
            used = np.flatnonzero(own.any(axis=0))
            return Contrasts([names[i] for i in whole], np.tile(used, (len(own), 1)), own[:, used])

        return self._compare(family, adjust)

    def trends(self, degree: int | None, values: Any, adjust: str) -> Table:
        cells = self.cells
        if len(cells.chosen) > 1:
            raise ModelError(f"A trend is in one factor. Put {cells.chosen[-1]} in by=.")
        adjust = _without_control(adjust, are_pairs=False)
        x = contrasts.amounts(cells.levels, values, cells.position)
        shown = ", ".join(f"{value:g}" for value in x[:12]) + ", ..." * (len(x) > 12)
        note = f"Orthogonal polynomials in {cells.name} = {shown}."
        return self._compare(lambda levels: contrasts.polynomials(x[levels], degree), adjust, note)

    def _for_all_pairs(self, adjust: str | None) -> str:
        sizes = [rows.stop - rows.start for rows in self.cells.families.values()]
        if (count := sum(size * (size - 1) // 2 for size in sizes)) > MAX_COMPARISONS:
            raise ModelError(
                f"That is {count:,} comparisons, and the limit is {MAX_COMPARISONS:,}. "
                "Use contrast() for those that matter."
            )
        return _without_control(adjust, are_pairs=True)

    def _letters(self, means: Array, adjust: str) -> Array:
        letters = []
        for rows in self.cells.families.values():
            differ = np.zeros((rows.stop - rows.start,) * 2, dtype=bool)
            if len(differ) > 1:
                pairs = contrasts.pairs([""] * len(differ), "-")
                p = self._tests(rows, pairs, adjust)[0]["p_value"]
                differ[tuple(pairs.which.T)] = p < 1 - self.level
            letters += compact_letters(means[rows], differ | differ.T)
        return np.array(letters, dtype=object)

    def _compare(self, family: Family, adjust: str, *about: str) -> Table:
        """Each level of ``by`` is a family of its own, as in emmeans."""
        cells = self.cells
        cells.require_own_slopes()
        base, argument = self.inverse.logarithm() if self.inverse else (None, "")
        names, parts, notes = [], [], []
        for label, rows in cells.families.items():
            levels = cells.level_of[rows].tolist()
            if len(levels) > 1 and (own := family(levels)) and own.names:
                part, note = self._tests(rows, own, adjust)
                names += [self._row(name, label) for name in own.names]
                parts.append(part)
                notes += [note] * bool(note)
        if not parts:
            where = f"No level of {' and '.join(cells.within)} has" if cells.within else "at= omits"
            raise ModelError(f"{where} the levels of {cells.name} that are to be compared.")
        if notes and len(parts) > 1:
            notes.append("Each level after | is adjusted on its own.")
        if len(parts) < len(cells.families):
            notes.append("Levels after | that lack the levels compared are left out.")
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if base:
            columns = _transformed(columns, lambda d: (base**d, np.log(base) * base**d))
            notes.append(f"Ratios of {argument}, tested against 1 as {self.response.label}.")
        header = "ratio" if base else "estimate"
        return self._table(columns, names, header, [*about, *dict.fromkeys(notes)])

    def _tests(self, rows: slice, family: Contrasts, adjust: str) -> tuple[Columns, str]:
        from linmodlib.inference.dunnett import largest_t
        from linmodlib.inference.studentized_range import studentized_range

        if adjust == "dunnett" and len(family.names) > MAX_DUNNETT:
            raise ModelError(
                f"Dunnett's method is limited to {MAX_DUNNETT:,} comparisons. Use adjust='holm'."
            )
        L = self.cells.L[rows]
        estimates = self._combine(L, family.which, family.weights)
        known = ~np.isnan(estimates.estimate)
        pairs, errors = family.which[known], estimates.std_error[known]
        means = L.shape[0] if known.all() else max(len(np.unique(pairs)), 2)
        largest = studentized_range(means) if adjust == "tukey" else None
        if adjust == "dunnett" and len(pairs) > 1 and (errors > 0).all():
            covariance = self.coefficients.covariance(_dense(L[pairs[:, 0]] - L[pairs[:, 1]]))
            largest = largest_t(covariance / np.outer(errors, errors))
        method = Adjustment(adjust, means, largest)
        columns = (
            estimates._asdict() | method.tests(estimates) | method.intervals(estimates, self.level)
        )
        tests = f"{len(pairs):,} test{'s' * (len(pairs) > 1)}"
        return columns, ADJUSTMENTS[adjust].format(means=means, tests=tests) * (len(pairs) > 0)

    def _combine(self, L: Matrix, which: Array, weights: Array) -> Estimates:
        # All pairs need all the means at once. A control's can go a few at a time.
        step = len(which) if len(which) >= L.shape[0] else 200
        parts = []
        for part in slices(len(which), step):
            used = np.flatnonzero(np.bincount(which[part].ravel()))
            local = np.searchsorted(used, which[part])
            parts.append(self.coefficients.combinations(_dense(L[used]), local, weights[part]))
        return Estimates(*np.concatenate(parts, axis=1))

    def _row(self, name: str, family: str) -> str:
        return f"{name} | {family}" if self.cells.within else name

    def _table(self, columns: Columns, names: list[str], header: str, notes: list[str]) -> Table:
        untouched = self.response.kind != "name" and not self.inverse
        scale = [f"On the scale of {self.response.label}."] * untouched
        notes = [*self.cells.notes(), *scale, f"Confidence level: {self.level:g}.", *notes]
        if np.isnan(columns["estimate"]).any():
            notes.append(NOT_ESTIMABLE)
        return Table(columns, names, "estimates", notes=notes, estimate=header)


def _without_control(adjust: str | None, are_pairs: bool) -> str:
    """The name of an adjustment, if it suits contrasts that have no control."""
    name = adjustment_name(adjust)
    if name == "tukey" and not are_pairs:
        raise ModelError("Tukey's method is for pairs of levels. Use 'scheffe' or 'holm'.")
    if name == "dunnett":
        raise ModelError("Dunnett's method needs a control: use pairwise(..., control=level).")
    return name


def _dense(L: Matrix) -> Array:
    check_size("The comparison", L.shape[0], L.shape[1], "Compare fewer means.")
    return np.asarray(L if isinstance(L, np.ndarray) else L.toarray())


def _transformed(columns: Columns, undo: Callable[[Array], tuple[Array, Array]]) -> Columns:
    """Estimates and limits go through the function, and standard errors by the delta method."""
    estimate, slope = undo(columns["estimate"])
    low, high = np.sort([undo(columns[limit])[0] for limit in ("conf_low", "conf_high")], axis=0)
    error = np.abs(slope) * columns["std_error"]
    return columns | {"estimate": estimate, "std_error": error, "conf_low": low, "conf_high": high}
