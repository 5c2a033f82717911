import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model
import sklearn.model_selection as theirs
import sklearn.neighbors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.exceptions import FitFailedWarning, UndefinedMetricWarning
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer, pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from primer_lib.linear_model import LinearRegression, LogisticRegression
from primer_lib.metrics import accuracy_score
from primer_lib.model_selection import KFold, StratifiedKFold, cross_val_score
from primer_lib.model_selection._scoring import _SCORERS
from primer_lib.neighbors import KNeighborsClassifier, KNeighborsRegressor
from primer_lib.preprocessing import StandardScaler
from primer_lib.svm import SVC

RNG = np.random.default_rng(0)
X = RNG.normal(size=(61, 3))
TARGETS = X @ [1, -1, 0] + RNG.normal(size=61)
LABELS = (TARGETS > 0).astype(int)
FOR_NUMBERS = [name for name in _SCORERS if name.endswith(("r2", "error"))]
FOR_LABELS = [name for name in _SCORERS if name not in FOR_NUMBERS]


def assert_agrees(model, X, y, **options):
    assert_allclose(
        cross_val_score(model, X, y, **options),
        theirs.cross_val_score(model, X, y, **options),
        equal_nan=False,
    )


@pytest.mark.parametrize("scoring", [None, *FOR_NUMBERS])
def test_regression_scores_are_scikit_learns(scoring):
    assert_agrees(LinearRegression(), X, TARGETS, scoring=scoring)


@pytest.mark.parametrize("scoring", [None, *FOR_LABELS])
@pytest.mark.parametrize(
    ("model", "y"),
    [
        (LogisticRegression(), LABELS),
        (LogisticRegression(), LABELS + 1),  # the label 1 is the first class
        (KNeighborsClassifier(15), LABELS == 1),
    ],
)
def test_classification_scores_are_scikit_learns(model, y, scoring):
    assert_agrees(model, X, y, scoring=scoring, cv=2)


@pytest.mark.parametrize("scoring", ["f1_macro", "roc_auc", "neg_log_loss"])
def test_text_labels(scoring):
    y = np.array(["yes", "no"])[LABELS]
    assert_agrees(LogisticRegression(), X, y, scoring=scoring, cv=2)


@pytest.mark.parametrize(
    "scoring", [get_scorer("neg_max_error"), lambda model, X, y: model.coef_[0]]
)
def test_a_function_can_score(scoring):
    assert_agrees(LinearRegression(), X, TARGETS, scoring=scoring)


@pytest.mark.parametrize(
    "cv",
    [
        KFold(4, shuffle=True, random_state=0),
        StratifiedKFold(3, shuffle=True, random_state=0),
        theirs.ShuffleSplit(2, random_state=0),
        theirs.TimeSeriesSplit(2),
        [(list(range(40)), [50, 41, 60])],
        [(X[:, 2] > 0, X[:, 2] <= 0)],
    ],
)
def test_each_form_of_cv_works_in_both_libraries(cv):
    assert_agrees(sklearn.linear_model.LogisticRegression(), X, LABELS, cv=cv)


def test_groups_reach_the_splitter():
    options = {"cv": theirs.GroupKFold(3), "groups": np.arange(61) // 4}
    assert_agrees(LinearRegression(), X, TARGETS, **options)


def test_a_table_of_distances_loses_columns_too():
    model = sklearn.neighbors.KNeighborsClassifier(metric="precomputed")
    assert_allclose(
        cross_val_score(model, pairwise_distances(X), LABELS),
        cross_val_score(KNeighborsClassifier(), X, LABELS),
    )


@pytest.mark.parametrize("index", [range(60, -1, -1), ["same"] * 61])
def test_text_and_gaps_reach_a_pipeline(index):
    columns = {"x": np.where(X[:, 2] > 1, np.nan, X[:, 0])}
    columns["side"] = np.where(X[:, 1] > 0, "left", "right")
    prepare = make_column_transformer(
        (SimpleImputer(), ["x"]), (OneHotEncoder(), ["side"])
    )
    model = make_pipeline(prepare, LogisticRegression())
    frame = pd.DataFrame(columns, index=index)
    assert_agrees(model, frame, pd.Series(LABELS), cv=3)


def test_a_scaler_sees_only_its_training_rows():
    model = make_pipeline(StandardScaler(), LinearRegression())
    means = cross_val_score(
        model,
        [[0], [2], [10], [30]],
        [1, 2, 3, 4],
        scoring=lambda fitted, X, y: fitted[0].mean_[0],
        cv=KFold(2),
    )
    assert means.tolist() == [20, 1]
    assert not hasattr(model[0], "mean_")


def test_log_loss_survives_a_fold_of_one_class():
    train, held = np.arange(40), 40 + np.flatnonzero(LABELS[40:])
    model = LogisticRegression().fit(X[train], LABELS[train])
    scores = cross_val_score(
        model, X, LABELS, cv=[(train, held)], scoring="neg_log_loss"
    )
    assert_allclose(scores, np.log(model.predict_proba(X[held])[:, 1]).mean())


def test_a_failed_fold_is_nan_with_its_cause():
    y = np.arange(61) < 5
    with pytest.warns(FitFailedWarning, match="(?s)1 of 3.*two classes"):
        scores = cross_val_score(LogisticRegression(), X, y, cv=KFold(3))
    assert np.isnan(scores).tolist() == [True, False, False]


def test_an_undefined_score_is_reported():
    with pytest.warns(UndefinedMetricWarning, match="5 of 5 scores are NaN"):
        cross_val_score(
            LinearRegression(), X, TARGETS, scoring=lambda *_: np.nan
        )


def test_a_warning_made_an_error_is_not_taken_for_a_failed_fit():
    y = np.where(np.arange(61) < 31, 1.0, TARGETS)
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(UndefinedMetricWarning, match="constant"),
    ):
        cross_val_score(LinearRegression(), X, y, cv=2)


def test_a_generator_of_splits_serves_once():
    splits = KFold(3).split(X)
    assert_array_equal(
        cross_val_score(LinearRegression(), X, TARGETS, cv=splits),
        cross_val_score(LinearRegression(), X, TARGETS, cv=3),
    )
    with pytest.raises(ValueError, match="no splits"):
        cross_val_score(LinearRegression(), X, TARGETS, cv=splits)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"estimator": LogisticRegression}, "estimator must be a model"),
        ({"estimator": StandardScaler()}, "no score method"),
        ({"estimator": LogisticRegression(C=-1)}, "C must be"),
        ({"X": np.where(X.max() == X, np.nan, X)}, "NaN"),
        ({"y": LABELS[1:]}, "inconsistent"),
        ({"y": TARGETS}, "continuous"),
        ({"cv": 1}, "cv must be"),
        ({"cv": "5"}, "cv must be"),
        ({"cv": [0, 1]}, "must be a pair"),
        ({"cv": [([0, 1], [61])]}, "from 0 to 60"),
        ({"cv": [([0, 1], [])]}, "non-empty"),
        ({"cv": [([0, 1], [1, 2])]}, "also trains on"),
        ({"scoring": "log_loss"}, "neg_log_loss"),
        ({"scoring": accuracy_score}, "this is a metric"),
        ({"scoring": lambda *_: [1, 2]}, "one number"),
        ({"scoring": "roc_auc", "y": np.arange(61) % 3}, "two classes"),
        ({"scoring": "average_precision", "y": LABELS + 5}, "positive one"),
        ({"scoring": "recall", "y": np.where(LABELS, "b", "a")}, "y == 'b'"),
        ({"scoring": "precision", "y": LABELS + 5}, "y == 6"),
        ({"scoring": "f1", "y": np.arange(61) % 3}, "f1_macro"),
        ({"scoring": "roc_auc", "estimator": LinearRegression()}, "classifier"),
        ({"scoring": "neg_log_loss", "estimator": SVC()}, "probabilities"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_named(change, cause):
    arguments = {"estimator": LogisticRegression(), "X": X, "y": LABELS}
    with pytest.raises(ValueError, match=cause):
        cross_val_score(**arguments | change)


@pytest.mark.parametrize("scoring", ["roc_auc_ovr", "f1_weighted"])
def test_three_classes(scoring):
    y = np.digitize(TARGETS, [-1, 1])
    assert_agrees(LogisticRegression(), X, y, scoring=scoring, cv=2)


def test_default_folds_do_not_leak_a_running_total():
    days = np.arange(200)[:, None]
    total = np.random.default_rng(0).exponential(size=200).cumsum()
    model = KNeighborsRegressor(1)
    mixed = KFold(5, shuffle=True, random_state=0)
    assert cross_val_score(model, days, total, cv=mixed).min() > 0.99
    assert cross_val_score(model, days, total).max() < 0.5
