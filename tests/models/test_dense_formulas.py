"""The cross-product solver against the textbook formulas, which use the n × n matrix V."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_designs import RANDOM_PARTS, unbalanced
from threadpoolctl import threadpool_info, threadpool_limits

import linmodlib as lml
from linmodlib import textbook
from linmodlib.engine.reduction import Layout


def assert_agrees_with_dense(fit):
    X, y, Z, G, V = fit.X.to_numpy(), fit.y.to_numpy(), fit.Z.to_numpy(), fit.G, fit.V
    loglik = textbook.residual_loglik if fit.reml else textbook.profile_loglik
    beta = textbook.generalised_least_squares(y, X, V)
    assert fit.loglik == pytest.approx(loglik(y, X, V), abs=1e-8)
    assert_allclose(fit.coef, beta, atol=1e-8)
    assert_allclose(fit.vcov, textbook.coefficient_covariance(X, V), atol=1e-8)
    u = textbook.predicted_effects(y, X, Z, G, V)
    conditional = textbook.conditional_covariance(Z, G, V)
    assert_allclose(fit.ranef()["estimate"], u, atol=1e-7)
    assert_allclose(fit.ranef()["std_error"] ** 2, conditional.diagonal(), atol=1e-7)
    assert_allclose(fit.fitted, X @ beta + Z @ u, atol=1e-7)
    assert_allclose(fit.predict(fit.data), fit.fitted, atol=1e-9)
    for name, variance in fit.variance_components()["variance"].items():
        for other in (0.99 * variance, 1.01 * variance + 1e-4):
            moved = loglik(y, X, fit.covariance({name: other}))
            assert fit.loglik_at({name: other}) == pytest.approx(moved, abs=1e-7)
            assert moved < fit.loglik + 1e-9


@pytest.mark.parametrize("reml", [True, False])
@pytest.mark.parametrize("random", RANDOM_PARTS)
def test_the_fit_is_the_maximum_of_the_dense_likelihood(random, reml):
    assert_agrees_with_dense(lml.lmer(f"y ~ x + f + {random}", unbalanced(len(random)), reml))


@pytest.mark.parametrize("random", ["(1|g) + (1|h)", "(x|g) + (z|h)", "(1|k/g) + (1|h)"])
def test_the_sparse_form_gives_the_same_fit(random, monkeypatch):
    monkeypatch.setattr(Layout, "_dense_work", lambda *_: np.inf)
    fit = lml.lmer(f"y ~ x + {random}", unbalanced(3))
    assert fit.record.objective.layout.sparse
    assert_agrees_with_dense(fit)


def test_least_squares_and_the_f_test_are_the_textbooks():
    data = unbalanced(0)
    small, fit = lml.lm("y ~ x", data), lml.lm("y ~ x + f", data)
    y, X = fit.y.to_numpy(), fit.X.to_numpy()
    assert_allclose(fit.coef, textbook.least_squares(y, X))
    assert_allclose(fit.leverage, textbook.hat_matrix(X).diagonal())
    assert fit.rss == pytest.approx(textbook.residual_sum_of_squares(y, X))
    test = textbook.f_test(y, small.X.to_numpy(), X)
    assert_allclose(fit.anova().loc["f", ["statistic", "p_value"]], test)


def test_a_model_needs_no_fixed_effects():
    assert_agrees_with_dense(lml.lmer("y ~ 0 + (1|g)", unbalanced(1)))


@pytest.mark.parametrize("random", ["(1|g)", "(x|g)", "(1|k/g)", "(1|g) + (1|h)"])
def test_refit_gives_what_separate_fits_give(random):
    data = unbalanced(2)
    fit = lml.lmer(f"y ~ x + {random}", data)
    responses = fit.simulate(4, seed=1)
    for y, (_, row) in zip(responses.T, fit.refit(responses).iterrows(), strict=True):
        alone = lml.lmer(fit.formula, data.assign(y=y))
        expected = pd.concat([alone.variance_components()["variance"], alone.coef])
        assert_allclose(row[expected.index].astype(float), expected, atol=1e-6)
        assert (row["loglik"], row["singular"]) == (pytest.approx(alone.loglik), alone.singular)


def test_simulated_responses_have_the_fitted_mean_and_covariance():
    fit = lml.lmer("y ~ x + (x|g) + (1|h)", unbalanced(4, n=60, groups=6))
    responses = fit.simulate(40_000, seed=1)
    white = np.linalg.solve(
        np.linalg.cholesky(fit.V), responses - (fit.X @ fit.coef).values[:, None]
    )
    assert_allclose(white @ white.T / 40_000, np.eye(60), atol=0.035)
    assert_allclose(fit.simulate(3, seed=1), responses[:, :3])


@pytest.mark.parametrize("ratio", [1e-1, 1e2, 1e4, 1e7])
def test_balanced_reml_equals_the_closed_form_at_any_variance_ratio(ratio):
    rng = np.random.default_rng(0)
    y = ratio * rng.normal(size=(8, 1)) + rng.normal(size=(8, 400))
    data = pd.DataFrame({"y": y.ravel(), "g": np.repeat(range(8), 400)})
    within = y.var(axis=1, ddof=1).mean()
    expected = [y.mean(axis=1).var(ddof=1) - within / 400, within]
    assert_allclose(lml.lmer("y ~ (1|g)", data).variance_components()["variance"], expected, 1e-7)
    assert_allclose(lml.moments("y ~ (1|g)", data)["variance"], expected, 1e-7)


@pytest.mark.parametrize("random", ["(1|g)", "(1|g) + (1|k)", "(1|g) + (1|h) + (1|g:h)"])
def test_moments_solve_hendersons_equations(random):
    data = unbalanced(5)
    estimates = lml.moments(f"y ~ x + {random}", data)
    order = list(estimates.expected_mean_squares().to_frame().index[:-1])
    Z = [pd.get_dummies(data[g.split(":")].astype(str).agg(" ".join, axis=1)) for g in order]
    Z = [z.to_numpy(float) for z in Z] + [np.eye(len(data))]
    X = np.column_stack([np.ones(len(data)), data.x])
    spans = [np.hstack([X, *Z[:k]]) for k in range(len(Z) + 1)]
    steps = np.diff([W @ np.linalg.pinv(W, rcond=1e-10) for W in spans], axis=0)
    multipliers = [[np.trace(z.T @ P @ z) for z in Z] for P in steps]
    expected = np.linalg.solve(multipliers, [data.y @ P @ data.y for P in steps])
    assert_allclose(estimates["variance"][[*order, "Residual"]], expected, rtol=1e-8)


def test_a_wide_design_with_empty_cells_matches_numpy():
    data = unbalanced(6, n=2_500, groups=120)
    fit = lml.lm("y ~ x + factor(g) * h", data)
    assert not isinstance(fit.record.X.rows, np.ndarray) and fit.aliased
    X = fit.X.drop(columns=fit.aliased).to_numpy()
    beta, _, rank, _ = np.linalg.lstsq(X, data.y, rcond=None)
    assert rank == fit.rank == data.groupby(["g", "h"]).ngroups + 1
    assert_allclose(fit.coef.dropna(), beta, atol=1e-9)


def test_a_million_rows_fit_in_little_memory():
    rng = np.random.default_rng(0)
    g = rng.integers(10_000, size=1_000_000)
    data = pd.DataFrame({"g": g, "y": 2 * rng.normal(size=10_000)[g] + rng.normal(size=len(g))})
    tracemalloc.start()
    fit = lml.lmer("y ~ (1|g)", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 250e6
    assert_allclose(fit.variance_components()["variance"], [4, 1], rtol=0.05)


@pytest.mark.parametrize(
    ("formula", "ratio"), [("y ~ (1|a)", 1e8), ("y ~ (1|a/b)", 1e5), ("y ~ (1|a) + (1|b)", 100)]
)
def test_balanced_reml_is_the_anova_estimate_when_the_noise_is_tiny(formula, ratio):
    rng = np.random.default_rng(0)
    a, b = np.indices((12, 7, 3))[:2].reshape(2, -1)
    second = {"y ~ (1|a)": 0 * a, "y ~ (1|a/b)": 7 * a + b}.get(formula, b)
    y = ratio * (rng.normal(size=12)[a] + rng.normal(size=84)[second]) + rng.normal(size=len(a))
    data = pd.DataFrame({"a": a, "b": b, "y": y})
    reml, anova = lml.lmer(formula, data).variance_components(), lml.moments(formula, data)
    assert_allclose(reml["variance"], anova["variance"], rtol=1e-6)


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ factor(g)"])
def test_the_closed_forms_for_one_factor_are_those_of_qr(formula):
    fit = lml.lm(formula, unbalanced(0))
    Q, R = np.linalg.qr(fit.X)
    signs = np.sign(R.diagonal())
    assert_allclose(fit.record.X.U, signs[:, None] * R, atol=1e-12)
    assert_allclose(fit.record.X.inverse, np.linalg.inv(R) * signs, atol=1e-12)
    assert_allclose(fit.record.coordinates[:, 0], signs * (Q.T @ fit.y), atol=1e-11)
    assert_allclose(fit.leverage, (Q**2).sum(axis=1))


@pytest.mark.parametrize("formula", ["y ~ factor(g) + f", "y ~ x + factor(g) * f"])
def test_a_sparse_model_matrix_gives_the_dense_answers(formula, monkeypatch):
    monkeypatch.setattr("linmodlib.design.fixed.SPARSE_WORK", 0)
    monkeypatch.setattr("linmodlib.design.coding.Coding.mostly_zeros", True)
    fit = lml.lm(formula, unbalanced(0))
    hat = fit.X.to_numpy() @ np.linalg.pinv(fit.X)
    assert not isinstance(fit.record.X.rows, np.ndarray)
    assert_allclose(fit.fitted, hat @ fit.y)
    assert_allclose(fit.leverage, hat.diagonal())


def test_a_fit_leaves_the_blas_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        lml.lmer("y ~ x + (1|g)", unbalanced(0)).summary()
        assert all(library in threadpool_info() for library in before)


@pytest.mark.parametrize("seed", [626, 870])
def test_the_higher_of_two_peaks_is_found(seed):
    # These seeds were chosen because a search from the moment estimates climbs the lower peak.
    rng, g = np.random.default_rng(seed), np.repeat(range(4), [1, 1, 8, 10])
    y = np.round(rng.normal(size=20) + (np.array([2, 2, 0.3, 0.3]) * rng.normal(size=4))[g], 1)
    fit = lml.lmer("y ~ (1|g)", {"g": g, "y": y}, reml=False)
    X, Z, curve = fit.X.to_numpy(), fit.Z.to_numpy(), []
    for gamma in np.linspace(0, 3, 60) ** 2:
        V0 = textbook.covariance(Z, gamma * np.eye(4), 1)
        e = y - X @ textbook.generalised_least_squares(y, X, V0)
        curve.append(textbook.profile_loglik(y, X, V0 * (e @ np.linalg.solve(V0, e)) / 20))
    slopes = np.sign(np.diff(curve))
    assert list(slopes[np.diff(slopes, prepend=0) != 0]) == [-1, 1, -1]
    assert fit.loglik == pytest.approx(max(curve), abs=1e-9)
    both = fit.refit(np.column_stack([rng.normal(size=20), y]))
    assert both["loglik"][1] == pytest.approx(max(curve), abs=1e-9)


@pytest.mark.parametrize("random", ["(1|g)", "(1|g) + (1|h)"])
@pytest.mark.parametrize("reml", [True, False])
def test_a_higher_peak_is_found_far_from_a_sharp_one(random, reml):
    # Ten scattered singletons speak for a large variance, and three like groups of 200 for none.
    rng, g = np.random.default_rng(0), np.repeat(range(13), [1] * 10 + [200] * 3)
    h, y = np.arange(610) % 5, rng.normal(size=610)
    y -= pd.Series(y).groupby(g).transform("mean").to_numpy()
    y[:10] = np.tile([1.9, -1.9], 5)
    fit = lml.lmer(f"y ~ {random}", {"g": g, "h": h, "y": y + 3 * h * ("h" in random)}, reml=reml)
    loglik = textbook.residual_loglik if reml else textbook.profile_loglik
    y, X = fit.y.to_numpy(), fit.X.to_numpy()
    none, small, large = (loglik(y, X, fit.covariance({"g": v})) for v in (0, 0.2, 1.5))
    assert none > large > small
    assert fit.loglik == pytest.approx(none, abs=1e-8)
    both = fit.refit(np.column_stack([rng.normal(size=610), y]))
    assert both["loglik"][1] == pytest.approx(none, abs=1e-8)


@pytest.mark.parametrize("levels", [40, 20_000])
@pytest.mark.parametrize("random", ["(1|g)", "(1|g) + (1|h)", "(z||g)"])
def test_the_higher_peak_is_found_at_any_size_when_slopes_conflict(random, levels):
    # The slope is 100 between groups and 0 within them. One peak takes each.
    rng, g, h = np.random.default_rng(1), np.arange(5 * levels) // 5, np.arange(5 * levels) % 7
    centre, (x, z, error) = rng.normal(size=levels)[g], rng.normal(size=(3, len(g)))
    data = {"g": g, "h": h, "z": z, "x": centre + 0.02 * x, "y": 100 * centre + error}
    fit = lml.lmer(f"y ~ x + {random}", data, reml=False)
    assert fit.loglik >= lml.lm("y ~ x", data).loglik - 1e-6
    assert fit.coef["x"] > 90


def test_the_higher_peak_is_found_when_both_are_at_large_variances():
    rng, g = np.random.default_rng(1), np.arange(200) // 5
    (centre, u), (x, error) = rng.normal(size=(2, 40))[:, g], rng.normal(size=(2, 200))
    x, y = centre + 1.5e-4 * x, 10_000 * centre + 30 * u + error
    fit = lml.lmer("y ~ x + (1|g)", {"g": g, "x": x, "y": y}, reml=False)
    X, Z = fit.X.to_numpy(), fit.Z.to_numpy()
    # The variances that go with the slope between groups, and with that within them.
    between, within = (
        textbook.profile_loglik(y, X, textbook.covariance(Z, group * np.eye(40), residual))
        for group, residual in [(30**2, 1 + 1.5**2), (10_000**2, 1)]
    )
    assert fit.loglik >= between > within
