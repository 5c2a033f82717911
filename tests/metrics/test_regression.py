"""The regression metrics, against scikit-learn and on hard inputs."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import UndefinedMetricWarning

from primer_lib.metrics import (
    mean_absolute_error,
    mean_squared_error,
    r2_score,
    root_mean_squared_error,
)

each_metric = pytest.mark.parametrize(
    "metric",
    [
        mean_squared_error,
        root_mean_squared_error,
        mean_absolute_error,
        r2_score,
    ],
)
Y = np.array([1.0, 4, 7, 10])
PREDICTED = np.array([2.0, 4, 5, 12])


@each_metric
@given(seed=st.integers(0, 2**32 - 1), n=st.integers(2, 50))
def test_agrees_with_scikit_learn(metric, seed, n):
    y, predicted = np.random.default_rng(seed).normal(size=(2, n))
    expected = getattr(sklearn.metrics, metric.__name__)(y, predicted)
    assert metric(y, predicted) == pytest.approx(expected, rel=1e-10)


@each_metric
def test_a_column_does_not_broadcast(metric):
    assert metric(Y[:, None], Y) == (metric is r2_score)
    assert metric(Y, PREDICTED[:, None]) == metric(Y, PREDICTED)


@each_metric
def test_rows_are_paired_by_position_and_not_by_index(metric):
    relabelled = pd.Series(PREDICTED, index=[3, 2, 1, 0])
    assert metric(pd.Series(Y), relabelled) == metric(Y, PREDICTED)


def test_small_integers_do_not_wrap():
    y, predicted = np.array([[10, 200], [40, 100]], dtype=np.uint8)
    assert mean_squared_error(y, predicted) == 5450
    assert root_mean_squared_error(y, predicted) == pytest.approx(5450**0.5)
    assert mean_absolute_error(y, predicted) == 65
    assert r2_score(y, predicted) == pytest.approx(1 - 5450 / 95**2)


@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-9, 0), (1e-200, 0), (1e98, 0), (1, 1e15)]
)
def test_units_and_offsets_do_not_change_the_answer(unit, offset):
    pair = Y * unit + offset, PREDICTED * unit + offset
    assert r2_score(*pair) == pytest.approx(0.8)
    assert root_mean_squared_error(*pair) / unit == pytest.approx(1.5)
    assert mean_absolute_error(*pair) / unit == pytest.approx(1.25)


@pytest.mark.parametrize(
    ("y", "predicted", "expected"),
    [
        ([0.1, 0.1, 0.1], [0.1, 0.1, 0.2], 0),
        ([0.1, 0.1, 0.1], [0.1, 0.1, 0.1], 1),
        ([0.3, 0.1 + 0.2], [0.3, 0.4], 0),
        ([0, 0], [0, 1], 0),
    ],
)
def test_r2_of_a_constant_target(y, predicted, expected):
    with pytest.warns(UndefinedMetricWarning, match="constant"):
        assert r2_score(y, predicted) == expected


def test_r2_of_one_row_is_nan():
    with pytest.warns(UndefinedMetricWarning, match="one row"):
        assert np.isnan(r2_score([1], [2]))


@each_metric
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([1, np.nan], "NaN"),
        ([1, np.inf], "infinity"),
        ([1, "heavy"], "string to float.*heavy"),
        ([], "0 sample"),
        ([1, 2, 3], "inconsistent numbers"),
        ([1], "inconsistent numbers"),
        ([[1, 2], [3, 4]], "one value per row"),
    ],
)
def test_bad_input_is_named_on_either_side(metric, bad, cause):
    with pytest.raises(ValueError, match=cause):
        metric(bad, [1, 2])
    with pytest.raises(ValueError, match=cause):
        metric([1, 2], bad)
