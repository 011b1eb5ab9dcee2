"""Welch's test against R's oneway.test."""

from pathlib import Path

import pytest
from r_answers import load_answers

import linmodlib as lml

R = load_answers(Path(__file__).with_name("one_way.json"))


@pytest.mark.parametrize("origin", [0, 1e14])
@pytest.mark.parametrize(
    ("name", "response", "factor"), [("chickwts", "weight", "feed"), ("caffeine", "Taps", "Dose")]
)
def test_agrees_with_r_whatever_the_origin(name, response, factor, origin):
    data = lml.load_dataset(name)
    table = lml.welch(f"{response} + {origin} ~ {factor}", data)
    assert table.loc[factor].tolist() == pytest.approx(R[name], rel=1e-9)


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ("aaaab", "fewer than two rows for 'b'"),
        ("aaabb", "same value in every row for 'a'"),
        ("aaaaa", "only one level, 'a'"),
    ],
)
def test_refusals_name_the_group(groups, cause):
    with pytest.raises(lml.LinmodError, match=cause):
        lml.welch("y ~ g", {"y": [0.1, 0.1, 0.1, 2, 3], "g": list(groups)})
