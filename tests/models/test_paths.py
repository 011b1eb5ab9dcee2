"""The size of the data chooses among solvers. Forced on the same data, they must all agree."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_designs import unbalanced

import linmodlib as lml
from linmodlib import textbook
from linmodlib.engine.model_matrix import ModelMatrix

SPARSE = {"design.fixed.SPARSE_WORK": 0, "design.coding.Coding.mostly_zeros": True}
LINEAR_PATHS = {
    "sparse": SPARSE,
    "sparse, in blocks": SPARSE | {"arrays.BLOCK_NUMBERS": 300},
    "tall QR": {"arrays.CACHED_NUMBERS": 1},
    "LAPACK": {"engine.triangular.SMALL": 0},
    "no closed form": {"models.fixed_part.OneWay": ModelMatrix},
    "sparse closed form": {"engine.one_way.DENSE_LEVELS": 0},
}
MIXED_PATHS = {
    "sparse": {"engine.reduction.Layout._dense_work": lambda *_: np.inf},
    "LAPACK": {"engine.elimination.SMALL": 0},
    "costly": {"engine.estimation.COSTLY_WORK": 0},
    "one at a time": {"engine.objective.BATCH_NUMBERS": 1},
    "sampled rows": {"engine.identifiability.SAMPLE_ROWS": 20},
}
FIXED_PARTS = [
    "f",
    "f * h",
    "h + x + near",
    "near + x + factor(g) + z",
    "f * x + f:near + h",
    "factor(k) + factor(g) + x + near + z",
    "level + factor(g) + x",
    "0 + f + x + near + I(x - near)",
]


def forced(path, job):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in path.items():
            patch.setattr(f"linmodlib.{name}", value)
        return job()


@pytest.mark.parametrize("gap", [0, 1e-9, 3e-6, 1e-4, 1e-2])
@pytest.mark.parametrize(("seed", "fixed"), list(enumerate(FIXED_PARTS)))
def test_every_least_squares_path_keeps_the_same_columns(seed, fixed, gap):
    data = unbalanced(seed, n=700).query("not (f == 'a' and h == 'b')")
    noise, weights = np.random.default_rng(seed).uniform(0.5, 2, size=(2, len(data)))
    data = data.assign(near=data.x + gap * noise, level=data.g + gap * noise, y=data.y + noise)

    def answers():
        fit = lml.lm(f"y ~ {fixed}", data, weights if seed % 2 else None)
        errors = fit.tidy()["std_error"]
        numbers = fit.fitted, fit.leverage, errors, fit.anova()["sum_sq"], fit.vcov.iloc[-1, -1]
        return fit.aliased, numbers

    aliased, numbers = answers()
    if fixed == "h + x + near":
        assert aliased == ([] if gap > 1e-7 else ["near"])  # R's rule
    for name, path in LINEAR_PATHS.items():
        other_aliased, other_numbers = forced(path, answers)
        assert other_aliased == aliased, name
        for got, want in zip(other_numbers, numbers, strict=True):
            assert_allclose(got, want, rtol=1e-6, atol=1e-7, err_msg=name)


def test_a_nearly_aliased_column_is_kept_in_a_large_design():
    x, difference, error = np.random.default_rng(1).normal(size=(3, 20_000))
    data = pd.DataFrame({"g": np.arange(20_000) % 100, "x": x, "d": difference})
    data = data.assign(z=x + 3e-6 * difference, y=x + difference + 0.1 * error)
    fit, plain = (lml.lm(f"y ~ factor(g) + x + {last}", data) for last in "zd")
    assert not isinstance(fit.record.X.rows, np.ndarray)
    assert fit.sigma == pytest.approx(plain.sigma, rel=1e-8)


@pytest.mark.parametrize("random", ["(1|g) + (1|h)", "(x|g) + (1|h)", "(1|k/g) + (1|h)"])
def test_every_mixed_path_gives_the_same_fit(random):
    def answers():
        fit = lml.lmer(f"y ~ x + f + {random}", unbalanced(3))
        return fit.loglik, fit.tidy().to_frame().drop(columns="p_value"), fit.ranef()["estimate"]

    loglik, *tables = answers()
    for name, path in MIXED_PATHS.items():
        other_loglik, *others = forced(path, answers)
        assert other_loglik == pytest.approx(loglik, abs=1e-8), name
        for got, want in zip(others, tables, strict=True):
            assert_allclose(got, want, rtol=1e-4, atol=1e-5, err_msg=name)


def test_a_sample_of_the_rows_does_not_pass_a_model_that_cannot_be_identified():
    with pytest.raises(lml.ModelError, match="cannot be identified"):
        forced(MIXED_PATHS["sampled rows"], lambda: lml.lmer("y ~ h + (1|h)", unbalanced(0)))


def test_many_crossed_levels_and_many_coefficients_have_the_textbooks_likelihood():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers([80, 70, 66], size=(500, 3)).T
    y = rng.normal(size=80)[a] + rng.normal(size=70)[b] + rng.normal(size=500)
    fit = lml.lmer("y ~ factor(c) + (1|a) + (1|b)", {"y": y, "a": a, "b": b, "c": c})
    assert min(fit.rank, *fit.n_levels.values()) >= 64
    assert fit.loglik == pytest.approx(textbook.residual_loglik(y, fit.X.to_numpy(), fit.V), 1e-10)
