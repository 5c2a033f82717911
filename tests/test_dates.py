"""A date is never read as a count of some hidden unit."""

import re

import numpy as np
import pandas as pd
import pytest
from example_estimators import ESTIMATORS, REGRESSORS, each, query_methods
from sklearn.base import clone

from primer_lib import metrics
from primer_lib.feature_selection import f_classif, f_regression
from primer_lib.gaussians import mean_and_covariance
from primer_lib.kernel_ridge import kernel_ridge_solution
from primer_lib.kernels import rbf_kernel
from primer_lib.linear_model import (
    LinearRegression,
    coordinate_sweep,
    gradient_descent,
    largest_curvature,
    least_squares,
    ridge_solution,
)
from primer_lib.losses import SquaredError
from primer_lib.preprocessing import StandardScaler

N = 12
DATES = pd.Series(pd.date_range("2024-01-01", periods=N), name="when")
KINDS = {
    "dates": DATES,
    "dates with a gap": DATES.where(DATES.index != 2),
    "dates in a zone": DATES.dt.tz_localize("Asia/Tokyo"),
    "dates as objects": DATES.dt.date,
    "dates as categories": DATES.astype("category"),
    "durations": DATES - DATES[0],
    "durations after a gap": DATES.diff().cumsum(),
    "periods": DATES.dt.to_period("D"),
    "periods after a gap": DATES.dt.to_period("D").shift(),
    "times": (DATES + (DATES - DATES[0]) / 24).dt.time,
}
NUMBERS = pd.DataFrame({"size": np.arange(N) % 5, "when": np.arange(N)})
y = np.arange(N) % 2


@each(ESTIMATORS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_no_estimator_takes_dates_as_features(estimator):
    fitted = clone(estimator).fit(NUMBERS, y)
    for name, column in KINDS.items():
        table = NUMBERS.assign(when=column)
        message = f"Column 'when' of X holds {name.split()[0]}"
        with pytest.raises(ValueError, match=message):
            clone(estimator).fit(table, y)
        for method in query_methods(fitted):
            with pytest.raises(ValueError, match=message):
                method(table)


@each(REGRESSORS)
def test_no_regressor_takes_dates_as_targets(estimator):
    for column in KINDS.values():
        with pytest.raises(ValueError, match="Column 'when' of y holds"):
            clone(estimator).fit(NUMBERS, column)


@pytest.mark.parametrize("column", KINDS.values(), ids=KINDS)
def test_dates_in_arrays_and_lists_are_named_by_position(column):
    mixed = NUMBERS.assign(when=column).to_numpy()
    for j, X in [(0, column.to_numpy()[:, None]), (1, mixed), (1, list(mixed))]:
        with pytest.raises(ValueError, match=f"Column {j} of X holds"):
            LinearRegression().fit(X, y)


@pytest.mark.parametrize("name", KINDS)
def test_the_advice_works(name):
    column = KINDS[name]
    with pytest.raises(ValueError, match="as in") as refusal:
        LinearRegression().fit(column.to_frame(), y)
    advice = re.search(r"as in (.*?)( for days)?\.$", str(refusal.value))[1]
    numbers = eval(advice, {"np": np, "pd": pd, "column": column})
    numbers = np.asarray(numbers, dtype=float)
    assert np.array_equal(np.isnan(numbers), column.isna())
    assert np.diff(numbers[-3:]).tolist() == [1, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda dates: metrics.mean_squared_error(dates, y),
        lambda dates: metrics.mean_absolute_error(y, dates),
        lambda dates: metrics.r2_score(dates, dates),
        lambda dates: metrics.roc_auc_score(y, dates),
        lambda dates: metrics.roc_curve(y, dates),
        lambda dates: metrics.log_loss(y, dates),
        lambda dates: metrics.ranking_probability(dates, y),
        lambda dates: f_classif(dates.to_frame(), y),
        lambda dates: f_regression(dates.to_frame(), y),
        lambda dates: f_regression(NUMBERS, dates),
        lambda dates: (
            StandardScaler().fit(y[:, None]).inverse_transform(dates.to_frame())
        ),
    ],
)
def test_no_metric_or_score_takes_dates(call):
    for column in KINDS.values():
        with pytest.raises(ValueError, match=r"'when' of \w+ holds"):
            call(column)


@pytest.mark.parametrize(
    "function",
    [
        lambda X: least_squares(X, y),
        lambda X: ridge_solution(X, y, 1.0),
        lambda X: ridge_solution(NUMBERS, X["when"], 1.0),
        lambda X: coordinate_sweep(X, y, [0.0], 1.0),
        lambda X: gradient_descent(X, y, [0.0], 0.1, 1),
        lambda X: kernel_ridge_solution(np.eye(N), X["when"], 1.0),
        largest_curvature,
        mean_and_covariance,
        lambda X: rbf_kernel(X, X, gamma=1.0),
        lambda X: SquaredError().value(X, X),
    ],
)
def test_the_plain_functions_refuse_dates_too(function):
    with pytest.raises(ValueError, match=r"Column 'when' of \w+ holds dates"):
        function(DATES.to_frame())
