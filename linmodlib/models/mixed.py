"""Linear mixed models: y = Xβ + Zu + ε, with Var y = V = ZGZᵀ + σ²I.

Lecture 33 derives them. This is where its equations are computed: as they are written, in
linmodlib/textbook.py, and without forming V, in the classes of linmodlib/engine/ and this file.

    In the lecture             In textbook.py              In the library
    Model II                   an input: y, X and Z        the formula "y ~ (1|g)"
    V = ZGZᵀ + R               covariance                  never formed
    β̂, by GLS                  generalised_least_squares   Likelihood.__init__, as a shift
    Var β̂                      coefficient_covariance      MixedModel._coefficients_of, as a root
    (3) ℓ_p                    profile_loglik              Likelihood.minus_two_loglik
    (4)'s logarithms, of λ/σ²  a case of (3)               NestedStep.log_det
    (4)'s sums of squares      a case of (3)               Likelihood._eliminate_nested, times σ²
    (8) ℓ_R, second form       residual_loglik             Likelihood.minus_two_loglik
    û, of which Âᵢ is a case   predicted_effects           Likelihood.effects
    σ̂² with no random effects  residual_sum_of_squares     LinearRecord.sigma2 and loglik

The mean squares and the moment estimates (1) are those of ``moments``, in moments.py. ``lmer``
finds every estimate by one numerical search. For balanced data, unless σ̂²_A is small, that starts
at the answer: (1) for REML, and (5) for ML. A fit needs the marginal ℓ, (2), only at β̂, where it is
ℓ_p; ``Likelihood.hold`` moves β away from there, for profile intervals.

Nothing computes the lecture's other equations, which are steps of its arguments: the conditional
likelihood, the laws of the sums of squares, ML's bias (6) and its ratio to REML, ℓ_R's first
form (7), and the proof, (9) to (12), that the two forms differ by a constant.
"""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from linmodlib import textbook
from linmodlib.arguments import check_choice, check_probability
from linmodlib.arrays import Array, check_size
from linmodlib.design.frame import ModelFrame
from linmodlib.design.random import random_groups, term_columns
from linmodlib.design.remarks import tested_at_zero
from linmodlib.engine.mixed import MixedRecord, fit_mixed
from linmodlib.errors import ModelError, suggestion
from linmodlib.guesses import points_to_options
from linmodlib.inference.hypotheses import anova_type
from linmodlib.inference.kenward_roger import check_applies, kenward_roger
from linmodlib.inference.linear_functions import Coefficients, FTest, f_columns
from linmodlib.inference.prediction_error import Rows, prediction_errors
from linmodlib.inference.profile import Profile
from linmodlib.inference.satterthwaite import satterthwaite
from linmodlib.models import dense
from linmodlib.models.common import Fit
from linmodlib.models.fixed_part import FixedPart
from linmodlib.models.prediction import NewRows
from linmodlib.models.resampling import Seed, progress_bar, simulated, stack
from linmodlib.models.variances import (
    RESERVED,
    Variances,
    ranef_table,
    single_numbers,
    variance_columns,
)
from linmodlib.tables import Report, Table, mixed_summary
from linmodlib.tables.digits import format_fixed
from linmodlib.threads import threads_for

METHODS = {"satterthwaite": satterthwaite, "kenward-roger": kenward_roger}


@points_to_options
def lmer(
    formula: str, data: pd.DataFrame, reml: bool = True, df: str = "satterthwaite"
) -> "MixedModel":
    """Fit a linear mixed model by REML, or by ML with ``reml=False``, as lme4's ``lmer`` does.

    Args:
        formula: As for ``lm``, with any number of random terms: ``(1|g)``, ``(1|a/b)``,
            ``(1|a:b)``, ``(x|g)``, ``(0 + x|g)`` and ``(x||g)``. What follows the bar is a factor
            even if it holds numbers.
        data: A DataFrame with a row for each observation.
        reml: True for REML and False for ML.
        df: The method behind every t and F: "satterthwaite", or "kenward-roger", which also widens
            the standard errors. The latter needs REML. It takes up to 4,000 random effects if their
            factors are crossed, and many more if they are nested.

    Returns:
        A ``MixedModel``.

    Example:
        >>> data = lml.load_dataset("beer")
        >>> fit = lml.lmer("sodium ~ (1|brand)", data)
        >>> fit.n_levels
        {'brand': 6}

    See "Residual maximum likelihood" in lectures/lecture33_variance_components.ipynb.
    """
    if not isinstance(reml, bool | np.bool_):
        raise ModelError(f"reml must be True or False, not {reml!r}.")
    method = str(df).lower().replace("–", "-")
    check_choice("df", method if method in METHODS else df, METHODS)
    fixed = FixedPart(ModelFrame(formula, data))
    y, X = fixed.frame.y[:, None], fixed.X
    # Z is kept as a Group for each grouping factor: as in lme4, those with most levels first.
    Z = sorted(random_groups(fixed.frame), key=lambda group: -group.size)
    if method == "kenward-roger":
        check_applies(Z, reml)
    # This maximises textbook.residual_loglik, or for ML textbook.profile_loglik.
    return MixedModel(fixed, fit_mixed(y, X, Z, bool(reml)), method)


class MixedModel(Fit):
    """A fit by ML or REML, made by ``lmer``.

    Variances are named as ``"brand"`` for an intercept, ``"Days|Subject"`` for a slope, and
    ``"Residual"``.
    """

    record: MixedRecord

    def __init__(self, fixed: FixedPart, record: MixedRecord, method: str) -> None:
        super().__init__(fixed, record)
        self._groups, self._method = record.Z, method

    @property
    def reml(self) -> bool:
        """True for REML and False for ML."""
        return self.record.reml

    @property
    def df_method(self) -> str:
        """The method behind each t and F: "Satterthwaite" or "Kenward-Roger"."""
        return self._method.title()

    @property
    def criterion(self) -> float:
        """−2 times ``loglik``: the REML criterion, or the deviance."""
        return -2 * self.loglik

    @property
    def singular(self) -> bool:
        """Whether the fit is on the boundary, such as a variance of 0 or a correlation of ±1."""
        return bool(self.record.singular[0])

    @property
    def n_levels(self) -> dict[str, int]:
        """The number of levels of each grouping factor."""
        return {group.name: group.size for group in self._groups}

    @property
    def scaled_residuals(self) -> "pd.Series[float]":
        """The residuals over σ̂."""
        return self._by_row(self.record.residuals / self.sigma, "scaled_residual")

    @property
    def correlations(self) -> "pd.Series[float]":
        """The correlations between the random effects of a level."""
        estimates, names = self._parameters.estimates(self.record), self._parameters.correlations
        return pd.Series({name: estimates[name][0] for name in names}, dtype=float)

    @property
    def Z(self) -> pd.DataFrame:
        """The model matrix of the random effects, whose columns follow the rows of ``ranef()``."""
        return dense.Z(self._groups, self._frame)

    @property
    def G(self) -> Array:
        """The estimated covariance matrix of the random effects u."""
        return dense.G(self._groups, [root[0] for root in self.record.G_roots])

    @property
    def V(self) -> Array:
        """The estimated covariance matrix of y."""
        return self.covariance({})

    def covariance(self, variances: Variances) -> Array:
        """V = ZGZᵀ + σ²I at other variances, such as ``{"brand": 0.1, "Residual": 1}``.

        Args:
            variances: Values by name. Any that is left out keeps its estimate.

        Returns:
            An n × n array.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> V = fit.covariance({"brand": 3, "Residual": 1})
            >>> V[:2, :2].round(2)
            array([[4., 3.],
                   [3., 4.]])

        See "The model in matrices" in lectures/lecture33_variance_components.ipynb.
        """
        check_size("V", self.n_obs, self.n_obs, dense.REMEDY)
        roots, sigma2 = self._parameters.roots_at(self.record, variances)
        return textbook.covariance(self.Z.to_numpy(), dense.G(self._groups, roots), sigma2)

    def loglik_at(self, variances: Variances) -> Any:
        """``loglik`` at other variances, with β at its best.

        Args:
            variances: Values or arrays of values, by name. Any that is left out keeps its estimate.

        Returns:
            A number, or an array if the variances are arrays.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> fit.loglik_at({"brand": [10, 20, 40]}).round(2)
            array([-75.38, -74.47, -74.87])

        See "Conditional, marginal and profile" in lectures/lecture33_variance_components.ipynb.
        """
        Lambdas, sigma2 = self._parameters.at(self.record, variances)
        batches = self.record.objective.in_batches(Lambdas)
        values = np.concatenate([at.minus_two_loglik(sigma2.flat[part]) for part, at in batches])
        return -values.reshape(sigma2.shape) / 2 if sigma2.shape else float(-values[0] / 2)

    def summary(self) -> Report:
        """The criterion, variances and fixed effects. R: ``summary(fit)`` with lmerTest.

        Returns:
            A report to print, with the ``to_latex``, ``to_markdown`` and ``to_html`` of a Table.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> report = fit.summary()
            >>> print(str(report).splitlines()[0])
            Linear mixed model fit by REML

        See "The library's fit" in lectures/lecture33_variance_components.ipynb.
        """
        return Report(partial(mixed_summary, self))

    @points_to_options
    def anova(self, type: int | str = 3) -> Table:
        """F tests of the fixed terms, by ``df_method``, as in lmerTest.

        Args:
            type: 1, 2 or 3, as for a linear model, except that type 2, like type 3, tests a term
                that interacts with a covariate where that covariate is 0. Centre it first.

        Returns:
            A Table of ``df``, ``den_df``, ``statistic`` and ``p_value``, with a row for each term.

        Example:
            >>> data = lml.load_dataset("oats")
            >>> fit = lml.lmer("yield ~ variety * nitrogen + (1|block/variety)", data)
            >>> fit.anova().to_frame().round(3)
                              df  den_df  statistic  p_value
            variety            2    10.0      1.485    0.272
            nitrogen           3    45.0     37.686    0.000
            variety:nitrogen   6    45.0      0.303    0.932

        See "Split plots" in lectures/nested_crossed_split_plot.ipynb.
        """
        kind = anova_type(type)
        tests, notes = self._term_tests(self._anova_hypotheses(kind), self._coefficients)
        notes += tested_at_zero(self._coding) if kind > 1 else []
        title = f"Analysis of Variance Table (type {kind}, {self.df_method}'s method)"
        return self._f_table(tests, title, notes)

    def drop1(self) -> Table:
        """An F test of each fixed term that no other contains. R: ``drop1(fit)`` with lmerTest.

        Returns:
            A Table of ``df``, ``den_df``, ``statistic`` and ``p_value``.

        Example:
            >>> data = lml.load_dataset("oats")
            >>> fit = lml.lmer("yield ~ variety * nitrogen + (1|block/variety)", data)
            >>> fit.drop1().to_frame().round(3)
                              df  den_df  statistic  p_value
            variety:nitrogen   6    45.0      0.303    0.932

        See "Split plots" in lectures/nested_crossed_split_plot.ipynb.
        """
        title = f"Single term deletions ({self.df_method}'s method)"
        return self._f_table(self._deletion_tests(), title, [])

    def variance_components(self) -> Table:
        """Each variance and standard deviation, the residual last. R: ``VarCorr(fit)``.

        Returns:
            A Table of ``group``, ``term``, ``variance`` and ``std_dev``.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> fit.variance_components()
            Groups   Name        Variance Std.Dev.
            brand    (Intercept)   21.274   4.6123
            Residual                0.716   0.8461

        See "Estimating the components" in lectures/random_effects.ipynb.
        """
        estimates, names = self._parameters.estimates(self.record), self._parameters.names
        groups = [group.name for group in self._groups for _ in group.terms]
        terms = [term for group in self._groups for term in group.terms]
        variance = np.array([estimates[name][0] for name in names])
        notes = [
            f"Correlation of {group.terms[i]} and {group.terms[j]} in {group.name}: "
            f"{format_fixed(estimates[name], 3)[0]}"
            for name, (_, k, (i, j)) in self._parameters.correlations.items()
            for group in [self._groups[k]]
        ]
        return Table(variance_columns(groups, terms, variance), names, "variances", notes=notes)

    def icc(self) -> Table:
        """Intraclass correlations: each random intercept's share of the total variance.

        Returns:
            A Table of ``variance`` and ``icc``, with a row for each grouping factor.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> fit.icc()
                  variance       icc
            brand 21.27374 0.9674414

        See "The intraclass correlation" in lectures/random_effects.ipynb.
        """
        if any(group.terms != ["(Intercept)"] for group in self._groups):
            raise ModelError(
                "With a random slope the correlation within a group changes from row to row, so "
                "there is no one intraclass correlation. Read it from V, or fit intercepts only."
            )
        variance = self.variance_components()["variance"].to_numpy()
        columns = {"variance": variance[:-1], "icc": variance[:-1] / variance.sum()}
        return Table(columns, self._parameters.names[:-1], "plain")

    def ranef(self, at: Variances | None = None) -> Table:
        """The predicted random effects, with their conditional standard deviations.

        R: ``as.data.frame(ranef(fit))``.

        Args:
            at: Variances by name, to use in place of the estimates.

        Returns:
            A Table of ``group``, ``term``, ``level``, ``estimate`` and ``std_error``.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> fit.ranef().to_frame().head(2).round(2)
               group level         term  estimate  std_error
            0  brand     1  (Intercept)      5.98        0.3
            1  brand     2  (Intercept)     -6.93        0.3

        See "Predicting one group" in lectures/prediction_and_uncertainty.ipynb.
        """
        likelihood, sigma2 = self.record.likelihood, self.record.sigma2[0]
        if at is not None:
            chosen = single_numbers(at, self._parameters.names, "variance")
            Lambdas, sigma2 = self._parameters.at(self.record, chosen)
            likelihood = self.record.objective.at(Lambdas)
        effects = [u[0] for u in likelihood.effects()]
        variances = [sigma2 * variance[0] for variance in likelihood.conditional_variances()]
        return ranef_table(self._groups, effects, variances)

    def group_coef(self, group: str | None = None) -> pd.DataFrame:
        """Each level's own coefficients: β̂ plus its predicted effects. R: ``coef(fit)$group``.

        Args:
            group: The grouping factor, which may be left out if the model has only one.

        Returns:
            A DataFrame with a column for each coefficient. The index holds the grouping column's
            own values, or for a factor such as ``a:b``, the two labels joined by a colon.

        Example:
            >>> data = lml.load_dataset("sleepstudy")
            >>> fit = lml.lmer("Reaction ~ Days + (Days|Subject)", data)
            >>> fit.group_coef().head(2).round(1)
                     (Intercept)  Days
            Subject
            308            253.7  19.7
            309            211.0   1.8

        See "Shrinking a line" in lectures/repeated_measures.ipynb.
        """
        names = list(self.n_levels)
        if group not in names and (group is not None or len(names) > 1):
            raise ModelError(f"Name a grouping factor of the model. {suggestion(group, names)}")
        k = 0 if group is None else names.index(group)
        own = self._groups[k]
        # A term may be random without being fixed, and then its mean is zero.
        fixed = {term: 0.0 for term in own.terms if term not in self._coding.names}
        fixed |= dict(zip(self._coding.names, self.coef, strict=True))
        table = pd.DataFrame(fixed, pd.Index(own.values, name=own.name))
        table[own.terms] = table[own.terms].fillna(0) + self.record.u[k].T
        return table

    @points_to_options
    def confint(
        self,
        level: float = 0.95,
        method: str = "profile",
        scale: str = "sd",
        n_boot: int = 1000,
        seed: Seed = None,
        reml: bool = False,
    ) -> Table:
        """Intervals for the variances, correlations and fixed effects. R: ``confint(fit)``.

        Args:
            level: The confidence level.
            method: "profile" follows the ML likelihood, for a REML fit too. "bootstrap" gives
                percentiles of refits to simulated responses. "wald" gives t intervals for the fixed
                effects alone.
            scale: "sd" shows variances as standard deviations, as lme4 does, and "variance" as they
                are.
            n_boot: The number of refits in the bootstrap.
            seed: A whole number or a NumPy generator, to make the draws repeatable.
            reml: Profile the residual likelihood, which covers a variance better when groups are
                few. It has no β in it, so the fixed effects get t intervals.

        Returns:
            A Table of ``conf_low`` and ``conf_high``, with a row for each parameter.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> fit.confint().to_frame().round(2)
                         conf_low  conf_high
            brand            2.60       8.46
            Residual         0.69       1.07
            (Intercept)     13.63      21.63

        See "Profile intervals" in lectures/prediction_and_uncertainty.ipynb.
        """
        check_probability("level", level)
        check_choice("method", method, ["profile", "bootstrap", "wald"])
        check_choice("scale", scale, ["sd", "variance"])
        if method == "wald":
            return self._t_intervals(level)
        variances = self._parameters.names
        if method == "bootstrap":
            responses = simulated(self.record, n_boot, seed, self.record.batch_size)
            refits = stack(map(self._refit, responses)).drop(columns=["loglik", "singular"])
            refits[variances] **= 0.5
            ends = refits.quantile([(1 - level) / 2, (1 + level) / 2])
            limits = {str(name): ends[name].to_numpy() for name in ends}
            how = f"Percentile intervals from {n_boot:,} simulations"
        else:
            steps = progress_bar(self._profiles(reml).items(), desc="Profiling", unit=" parameters")
            limits = {name: profile.interval(level) for name, profile in steps}
            how = "Profile likelihood intervals"
            if reml:
                t = self._t_intervals(level).to_frame().to_numpy()[self.record.X.kept]
                limits |= dict(zip(self._parameter_names, t, strict=True))
                how = "REML profile intervals, and t intervals for the fixed effects"
        if scale == "variance":
            limits |= {name: limits[name] ** 2 for name in variances}
        low, high = np.array(list(limits.values())).T
        shown = "standard deviations" if scale == "sd" else "variances"
        notes = [f"{how}, level {level:g}.", f"Random terms and Residual are {shown}."]
        return Table({"conf_low": low, "conf_high": high}, list(limits), "plain", notes=notes)

    def profile(self, name: str, reml: bool = False) -> pd.DataFrame:
        """One parameter's profile likelihood.

        Args:
            name: The parameter, named as in ``confint()``.
            reml: Follow the REML criterion in place of the ML deviance.

        Returns:
            A DataFrame of ``value`` and ``zeta``, the signed square root of the rise in deviance. A
            variance's values are standard deviations.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> curve = fit.profile("brand")
            >>> limits = np.interp([-1.96, 1.96], curve.zeta, curve.value)
            >>> limits.round(1)
            array([2.6, 8.5])

        See "Profile intervals" in lectures/prediction_and_uncertainty.ipynb.
        """
        if name not in (known := self._profiles(reml)):
            raise ModelError(f"There is no parameter {name!r}. {suggestion(name, known)}")
        return pd.DataFrame(known[name].curve(), columns=["value", "zeta"])

    @points_to_options
    def predict(
        self,
        new: pd.DataFrame | None = None,
        interval: str | None = None,
        level: float = 0.95,
        random: bool = True,
    ) -> Any:
        """Predict the response, with or without an interval. R: ``predict(fit, new)``.

        A group that the model has seen gets its predicted effect, and a new or missing one gets 0.
        In a seen group, intervals allow for the errors of β̂ and û together, on Satterthwaite's
        degrees of freedom but never fewer than the mean's; in a new one they use the mean's.

        Args:
            new: A DataFrame of the rows to predict. By default, those that were fitted.
            interval: "confidence" for the mean in the row's group, or for a new group the
                population mean; "prediction" for one observation.
            level: The confidence level.
            random: False treats every group as new, and needs no group columns.

        Returns:
            A Series; or with an interval, a DataFrame of ``estimate``, ``std_error``, ``conf_low``
            and ``conf_high``.

        Example:
            >>> data = lml.load_dataset("beer")
            >>> fit = lml.lmer("sodium ~ (1|brand)", data)
            >>> new = pd.DataFrame({"brand": [1, 99]})
            >>> fit.predict(new, "confidence").round(1)
               estimate  std_error  conf_low  conf_high
            0      23.6        0.3      23.0       24.2
            1      17.6        1.9      12.8       22.5

        See "Which standard error?" in lectures/prediction_and_uncertainty.ipynb.
        """
        groups = self._groups if random or interval == "prediction" else []
        slopes = [label for group in groups for coding in group.codings for label in coding.labels]
        rows = NewRows(self._fixed, new, also=slopes)
        estimate = rows.fixed_part(self.record.beta[0])
        z = [term_columns(group.codings, rows.variables, len(estimate)) for group in groups]
        codes = [rows.codes(group) for group in groups] if random else []
        for columns, levels, u in zip(z, codes, self.record.u, strict=False):
            estimate += np.einsum("ni,in->n", columns, u[:, levels]) * (levels >= 0)
        if interval is None:
            return rows.series(estimate)
        pairs = zip(z, self.record.G_roots, strict=False)
        noise = self.sigma**2 + sum(
            ((columns @ root[0]) ** 2).sum(axis=1) for columns, root in pairs
        )
        errors = rows.errors(estimate, self._coefficients, noise, interval)
        seen = np.any([levels >= 0 for levels in codes], axis=0) & ~np.isnan(estimate)
        if seen.any():
            scaled = [columns[seen] @ group.scale for columns, group in zip(z, groups, strict=True)]
            known = Rows(rows.in_basis(seen), scaled, [levels[seen] for levels in codes])
            found = prediction_errors(self.record, known, observation=interval == "prediction")
            # Beside a variance near zero, Satterthwaite's df would fall towards zero too.
            errors.std_error[seen], errors.df[seen] = found[0], np.fmax(found[1], errors.df[seen])
        return rows.with_intervals(errors, level)

    def _anova_hypotheses(self, kind: int) -> dict[str, Array]:
        # The types agree on a lone term, but for its df, which lmerTest takes from type 1.
        lone = len(self._coding.terms) - self._coding.intercept == 1
        return self._hypotheses(1 if lone else kind)

    def _f_table(self, tests: dict[str, FTest], title: str, notes: list[str]) -> Table:
        columns = f_columns(tests.values())
        heading = [f"Response: {self.response}"]
        if not tests:
            notes.append("There are no fixed terms to test. To test a variance, use compare().")
        return Table(columns, list(tests), "anova", title, heading, notes + self._table_notes())

    @cached_property
    def _coefficients(self) -> Coefficients:
        return self._coefficients_of(self.record)

    def _coefficients_of(self, record: MixedRecord) -> Coefficients:
        with threads_for(record.objective.layout.shared):
            method = METHODS[self._method](record)
        X = record.X
        root = X.inverse @ record.shift_root
        return Coefficients(record.beta[0], root, X.kept, X.null_space, method)

    @property
    def _parameter_names(self) -> list[str]:
        """The coefficients' names in a list that has the variances too."""
        return [f"`{name}`" if name in RESERVED else name for name in self._kept_names]

    def _profiles(self, reml: bool) -> dict[str, Profile]:
        record = self.record if reml == self.reml else self.record.refit(self.record.y, reml)
        return self._parameters.profiles(record, [] if reml else self._parameter_names)

    def _tests(self, record: MixedRecord) -> dict[str, Array]:
        hypotheses = self._anova_hypotheses(3)
        fits = (self._coefficients_of(record.one(i)) for i in range(len(record.beta)))
        tests = [self._term_tests(hypotheses, coefficients)[0] for coefficients in fits]
        F = {f"F {term}": np.array([t[term].statistic for t in tests]) for term in hypotheses}
        return F | {f"p {term}": np.array([t[term].p_value for t in tests]) for term in hypotheses}

    def _refit(self, Y: Array, tests: bool = False) -> dict[str, Array]:
        record = self.record.refit(Y, self.reml)
        columns = self._parameters.estimates(record)
        columns |= dict(zip(self._parameter_names, record.beta.T, strict=True))
        columns |= {"loglik": record.loglik, "singular": record.singular}
        return columns | self._tests(record) if tests else columns
