"""Weights, diagnostics, deletions and sequences of models, against regression.R."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from r_answers import assert_matches, load_answers
from scipy import stats

import linmodlib as lml
from linmodlib import textbook

R = load_answers(Path(__file__).with_name("regression.json"))
HILLS = lml.load_dataset("hills").assign(w=lambda d: 1 / d.dist**2)
WARP = lml.load_dataset("warpbreaks").drop([0, 1, 19, 32])
WARP = WARP.assign(w=np.arange(1, 51) % 5 + 0.5, x=np.arange(1, 51) % 7)
MODELS = {
    "plain": ("time ~ dist + climb", HILLS, None),
    "covariates": ("time ~ dist + climb", HILLS, "w"),
    "one_way": ("breaks ~ tension", WARP, "w"),
    "cells": ("breaks ~ wool * tension", WARP, "w"),
    "both": ("breaks ~ wool * x + tension", WARP, "w"),
}
WEIGHTED = lml.lm(*MODELS["covariates"])


@pytest.mark.parametrize("name", MODELS)
def test_every_table_and_diagnostic(name):
    fit, answers = lml.lm(*MODELS[name]), R[name]
    assert_matches(fit.tidy(), answers["tidy"])
    for kind, answer in enumerate(answers["anova"], start=1):
        assert_matches(fit.anova(type=kind), answer)
    assert_matches(fit.drop1(), answers["drop1"])
    assert len(fit.drop1()) == len(answers["drop1"]["rows"])
    if answers["vif"]:
        assert_matches(fit.vif(), answers["vif"])
    rows = {column: getattr(fit, column) for column in answers["rows"]["columns"]}
    assert_matches(pd.DataFrame(rows), answers["rows"])
    assert {name: getattr(fit, name) for name in answers["numbers"]} == pytest.approx(
        answers["numbers"]
    )
    for interval in ("confidence", "prediction"):
        assert_matches(fit.predict(MODELS[name][1].iloc[[2, 16, 29]], interval), answers[interval])


def test_weighted_means_and_a_sequence_of_models_in_any_order():
    sides = ["wool * tension", "1", "wool + tension", "wool"]
    fits = [lml.lm(f"breaks ~ {side}", WARP, weights="w") for side in sides]
    assert_matches(fits[0].pairwise("tension"), R["pairs"])
    assert_matches(lml.compare(*fits), R["steps"])


def test_weighted_least_squares_is_generalised_least_squares():
    y, X = WEIGHTED.y.to_numpy(), WEIGHTED.X.to_numpy()
    V = np.diag(WEIGHTED.rss / len(y) / HILLS.w)
    assert_allclose(WEIGHTED.coef, textbook.generalised_least_squares(y, X, V))
    assert WEIGHTED.loglik == pytest.approx(textbook.profile_loglik(y, X, V))
    assert "Weighted Residuals" in repr(WEIGHTED)


def test_a_row_of_weight_zero_is_left_out_and_counted():
    fit = lml.lm("time ~ dist + climb", HILLS, HILLS.w.where(~HILLS.index.isin([6, 17]), 0))
    assert_matches(fit.tidy(), R["some_zero"])
    assert "2 rows were left out for a weight of zero" in repr(fit)


@pytest.mark.parametrize(
    "weights", [HILLS.w[::-1], list(HILLS.w), 1e-12 * HILLS.w.to_numpy(), HILLS.w.convert_dtypes()]
)
def test_weights_come_in_any_form_and_units(weights):
    assert_matches(lml.lm("time ~ dist + climb", HILLS, weights).tidy(), R["covariates"]["tidy"])


def test_a_row_that_is_dropped_needs_no_weight():
    data = HILLS.assign(time=HILLS.time.where(HILLS.index != 3))
    fit = lml.lm("time ~ dist", data, 1 / lml.lm("time ~ dist", data).fitted ** 2)
    assert list(fit.weights.index) == list(data.index.drop(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lml.lm("time ~ dist", HILLS, HILLS.w.mask(HILLS.index == 4, -1)), "row 4 is -1"),
        (lambda: lml.lm("time ~ dist", HILLS, HILLS.w.mask(HILLS.index == 4)), "row 4 is missing"),
        (lambda: lml.lm("time ~ dist", HILLS, HILLS.w * np.inf), "row 0 is inf"),
        (lambda: lml.lm("time ~ dist", HILLS, 0 * HILLS.w), "Every weight is zero"),
        (lambda: lml.lm("time ~ dist", HILLS, "W"), "Did you mean 'w'"),
        (lambda: lml.lm("time ~ dist", HILLS, "race"), "should hold numbers"),
        (lambda: lml.lm("time ~ dist", HILLS, [1, 2]), "each of the 35 rows"),
        (lambda: lml.lm("time ~ dist", HILLS, HILLS.set_index("race").w), "index is not"),
        (lambda: WEIGHTED.predict({"dist": 5, "climb": 900}, "prediction"), "weights=1"),
        (lambda: lml.compare(lml.lm("time ~ dist", HILLS), WEIGHTED), "different weights"),
        (lambda: lml.lm("time ~ dist + I(2 * dist)", HILLS).vif(), "infinite"),
        (lambda: lml.lm("time ~ 0 + dist + climb", HILLS).vif(), "needs an intercept"),
        (lambda: lml.lm("I(2 * dist) ~ dist + climb", HILLS).drop1(), "fits exactly"),
        (lambda: WEIGHTED.simulate(coef={"Dist": 1}), "Did you mean 'dist'"),
        (lambda: WEIGHTED.simulate(coef={"dist": "big"}), "finite number"),
        (lambda: WEIGHTED.simulate(coef=[1, 2, 3]), "by name"),
        (lambda: WEIGHTED.simulate(variances={"Residual": -1}), "above zero"),
        (lambda: WEIGHTED.simulate(variances={"Residual": [1, 2]}), "one number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(lml.LinmodError, match=message):
        call()


def test_a_new_observation_takes_the_weight_that_it_is_given():
    new = {"dist": 5, "climb": 900}
    mean, one = (WEIGHTED.predict(new, i, weights=0.25) for i in ("confidence", "prediction"))
    assert_allclose(one.std_error**2 - mean.std_error**2, 4 * WEIGHTED.sigma**2)


def test_simulated_power_is_that_of_the_noncentral_f():
    fit = lml.lm("time ~ dist", HILLS, weights="w")
    responses = fit.simulate(20_000, seed=1, coef={"dist": 1}, variances={"Residual": 4})
    power = (fit.refit(responses, tests=True)["p dist"] < 0.05).mean()
    spread = HILLS.w @ (HILLS.dist - np.average(HILLS.dist, weights=HILLS.w)) ** 2
    exact = stats.ncf.sf(stats.f.isf(0.05, 1, 33), 1, 33, spread / 4)
    assert power == pytest.approx(exact, abs=4 * np.sqrt(0.25 / 20_000))


def peak_memory(job):
    tracemalloc.start()
    try:
        return job(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_diagnostics_on_a_million_rows_take_little_memory():
    x, z, y = np.random.default_rng(0).normal(size=(3, 1_000_000))
    fit = lml.lm("y ~ x + z", pd.DataFrame({"x": x, "z": z, "y": y}), weights=np.exp(x))
    _, peak = peak_memory(lambda: (fit.studentised_residuals, fit.cooks_distance, fit.drop1()))
    assert peak < 120e6 and fit.leverage.sum() == pytest.approx(3)


def test_a_factor_of_12000_levels_is_printed_in_little_memory():
    a, y = np.arange(25_000) % 12_000, np.random.default_rng(0).normal(size=25_000)
    fit = lml.lm("y ~ a", pd.DataFrame({"a": pd.Categorical(a), "y": y}))
    (*_, means, effects), peak = peak_memory(
        lambda: (repr(fit), fit.anova(type=3), fit.means("a"), fit.effects("a"))
    )
    assert peak < 100e6
    n = np.bincount(a)
    assert_allclose(means["std_error"], fit.sigma / np.sqrt(n))
    assert_allclose(effects["std_error"][1:], fit.sigma * np.sqrt(1 / n - 1 / n.sum()))
    assert_allclose(fit.tidy()["std_error"][1:], fit.sigma * np.sqrt(1 / n[0] + 1 / n[1:]))
