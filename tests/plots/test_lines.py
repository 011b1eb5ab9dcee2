"""Fitted lines and the diagnostic panel, read back from their artists."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats

import linmodlib as lml
from linmodlib import plots

CARS, GAS, HILLS, TEETH = map(lml.load_dataset, ["cars", "whiteside", "hills", "orthodont"])
RACES = lml.lm("time ~ dist + climb", HILLS)
GROWTH = lml.lmer("distance ~ age + Sex + (1|Subject)", TEETH)


def names(ax):
    return {text.get_text() for text in ax.texts}


def test_bands_are_those_of_the_straight_line_formulas():
    ax = plots.fitted_lines(lml.lm("dist ~ speed", CARS), interval="both", level=0.9)
    line = stats.linregress(CARS["speed"], CARS["dist"])
    sxx = 49 * CARS["speed"].var()
    for band, new in zip(ax.collections, (1, 0), strict=True):
        x, y = band.get_paths()[0].vertices.T
        error = line.stderr * np.sqrt(sxx * (new + 1 / 50) + (x - 15.4) ** 2)
        assert_allclose(abs(y - line.intercept - line.slope * x), stats.t.ppf(0.95, 48) * error)


def test_each_level_has_its_points_and_its_line_over_its_own_range():
    ax = plots.fitted_lines(lml.lm("Gas ~ Temp * Insul", GAS))
    assert [text.get_text() for text in ax.get_legend().texts] == ["Before", "After"]
    for i, (_, part) in enumerate(GAS.groupby("Insul", observed=True)):
        x, y = ax.lines[2 * i].get_xydata().T
        assert_allclose(x[[0, -1]], [part["Temp"].min(), part["Temp"].max()])
        assert_allclose(y, np.polyval(np.polyfit(part["Temp"], part["Gas"], 1), x))
        assert_allclose(ax.lines[2 * i + 1].get_xydata(), part[["Temp", "Gas"]])


def test_other_covariates_are_held_at_their_means_and_the_plot_says_so():
    ax = plots.fitted_lines(RACES, "dist")
    assert_allclose(np.interp(HILLS["dist"].mean(), *ax.lines[0].get_data()), HILLS["time"].mean())
    assert "climb = 1815" in ax.get_xlabel()


def test_a_logged_covariate_gets_a_logarithmic_axis():
    ax = plots.fitted_lines(lml.lm("log(brain) ~ log(body)", lml.load_dataset("mammals")))
    assert (ax.get_xscale(), ax.get_ylabel()) == ("log", "log(brain)")


def test_each_subjects_line_is_at_their_own_sex():
    paths = np.array(plots.fitted_lines(GROWTH, by="Subject").collections[0].get_segments())
    at_8 = GROWTH.fitted[TEETH["age"] == 8].groupby(TEETH["Subject"], observed=True).first()
    assert_allclose(paths[:, 0, 1], at_8)


def test_every_panel_names_knock_hill():
    for ax in plots.diagnostics(RACES).flat:
        assert {"Knock Hill", "Bens of Jura"} < names(ax)


@pytest.mark.parametrize("plot", [plots.residuals, plots.qq, plots.scale_location, plots.leverage])
def test_single_plots_name_only_what_stands_out(plot):
    assert names(plot(RACES)) == {"Knock Hill", "Bens of Jura"}
    assert names(plot(RACES, worst=0)) == set()
    assert names(plot(lml.lm("Taps ~ Dose", lml.load_dataset("caffeine")))) == set()


def test_names_cover_no_point():
    for ax in plots.diagnostics(RACES).flat:
        ax.figure.draw_without_rendering()
        places = ax.transData.transform(ax.lines[0].get_xydata())
        assert len(places) == len(HILLS) and len(ax.texts) == 3
        assert not any(Text.get_window_extent(text).count_contains(places) for text in ax.texts)


def test_names_follow_their_rows_past_missing_values():
    gappy = HILLS.assign(dist=HILLS["dist"].where(HILLS.index > 2))
    for data, labels, name in [
        (gappy, None, "Knock Hill"),
        (gappy.set_index("race"), None, "Knock Hill"),
        (gappy.drop(columns="race"), None, "row 17"),
        (gappy, HILLS["race"].str.upper()[::-1], "KNOCK HILL"),
        (gappy.assign(code=range(200, 235)), "code", "217"),
        (gappy, list(range(100, 135)), "117"),
    ]:
        fit = lml.lm("time ~ dist + climb", data)
        assert names(plots.residuals(fit, labels=labels, worst=1)) == {name}
    with pytest.raises(lml.DataError, match="There is no column 'races'"):
        plots.residuals(fit, labels="races")


def test_a_mixed_models_last_panel_standardises_the_predicted_effects():
    beer = lml.load_dataset("beer")
    ax = plots.diagnostics(lml.lmer("sodium ~ 1 + (1|brand)", beer), worst=1)[1, 1]
    z = stats.zscore(beer.groupby("brand", observed=True)["sodium"].mean().to_numpy(), ddof=1)
    assert_allclose(ax.lines[0].get_ydata(), np.sort(z), rtol=1e-5)
    assert names(ax) == {str(abs(z).argmax() + 1)}
    singular = lml.lmer("Yield ~ 1 + (1|Batch)", lml.load_dataset("dyestuff2"))
    assert "estimated as 0" in names(plots.diagnostics(singular)[1, 1]).pop()


def test_interaction_draws_a_numeric_x_to_scale_from_any_frame():
    data = lml.load_dataset("toothgrowth").to_dict("list")
    assert list(plots.interaction(data, "len", "dose", "supp").lines[0].get_xdata()) == [0.5, 1, 2]
    assert list(plots.groups(data, "len", "supp").lines[0].get_ydata()) == data["len"]


EXACT = lml.lm("y ~ x", pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}))


@pytest.mark.parametrize(
    ("plot", "arguments", "cause"),
    [
        (plots.scale_location, (EXACT,), "fits exactly"),
        (plots.diagnostics, (EXACT,), "fits exactly"),
        (plots.diagnostics, (HILLS,), "needs a fit"),
        (plots.diagnostics, (RACES, ["a"]), "each of the 35 rows"),
        (plots.diagnostics, (RACES, None, -1), "worst"),
        (plots.fitted_lines, (RACES,), "Say with x="),
        (plots.fitted_lines, (RACES, "Dist"), "Did you mean 'dist'"),
        (plots.fitted_lines, (RACES, "dist", "race"), "no factor"),
        (plots.fitted_lines, (RACES, "dist", None, "wide"), "interval"),
        (plots.fitted_lines, (lml.lm("Gas ~ Insul", GAS),), "no covariate"),
    ],
)
def test_refusals(plot, arguments, cause):
    with pytest.raises(lml.LinmodError, match=cause):
        plot(*arguments)


def test_a_weighted_fit_is_checked_as_the_rescaled_model_is():
    root = 1 / HILLS["dist"]
    weighted = lml.lm("time ~ dist", HILLS, weights=root**2)
    rescaled = lml.lm("I(time / dist) ~ I(1 / dist)", HILLS)
    for got, want in zip(
        *(plots.diagnostics(fit).flat for fit in (weighted, rescaled)), strict=True
    ):
        assert_allclose(got.lines[0].get_ydata(), want.lines[0].get_ydata())
        assert names(got) == names(want)
    assert len(plots.fitted_lines(weighted).collections) == 1
