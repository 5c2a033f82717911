"""Learning and validation curves agree with scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as theirs
from sklearn.compose import make_column_transformer
from sklearn.exceptions import FitFailedWarning
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from primer_lib.linear_model import LinearRegression
from primer_lib.model_selection import KFold, learning_curve, validation_curve
from primer_lib.neighbors import KNeighborsClassifier, KNeighborsRegressor

rng = np.random.default_rng(0)
X = rng.normal(size=(53, 2))
y = X[:, 0] ** 2 + X[:, 1] + rng.normal(size=53)
LABELS = np.where(y > 1, "yes", "no")
NEIGHBOURS = {"param_name": "n_neighbors", "param_range": [5, 1, 3]}
both_curves = pytest.mark.parametrize(
    ("curve", "options"),
    [
        (learning_curve, {"train_sizes": [0.3, 1.0]}),
        (validation_curve, NEIGHBOURS),
    ],
    ids=["learning", "validation"],
)


def assert_agrees(curve, *arguments, **options):
    if curve is learning_curve:
        options["shuffle"] = False
    expected = getattr(theirs, curve.__name__)(*arguments, **options)
    for ours, right in zip(curve(*arguments, **options), expected, strict=True):
        assert np.isfinite(ours).all()
        assert_allclose(ours, right, atol=1e-12, strict=True)


@both_curves
@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
def test_regression(curve, options, scoring):
    cv = KFold(4, shuffle=True, random_state=0)
    model = KNeighborsRegressor()
    assert_agrees(curve, model, X, y, cv=cv, scoring=scoring, **options)
    assert vars(model) == vars(KNeighborsRegressor())


@both_curves
def test_text_labels_in_lists_are_stratified(curve, options):
    rows, labels = X.tolist(), LABELS.tolist()
    assert_agrees(curve, KNeighborsClassifier(), rows, labels, cv=3, **options)


@both_curves
def test_groups_reach_the_splitter(curve, options):
    folds = {"cv": theirs.GroupKFold(3), "groups": np.arange(53) % 6}
    assert_agrees(curve, KNeighborsRegressor(), X, y, **folds, **options)


@both_curves
def test_splits_that_can_be_read_only_once(curve, options):
    model = KNeighborsRegressor()
    once = curve(model, X, y, cv=KFold(3).split(X), **options)
    assert_array_equal(once[-1], curve(model, X, y, cv=3, **options)[-1])


@pytest.mark.parametrize(
    ("curve", "options"),
    [
        (learning_curve, {"train_sizes": [10, 26]}),
        (
            validation_curve,
            {
                "param_name": "linearregression__fit_intercept",
                "param_range": [True, False],
            },
        ),
        (
            validation_curve,
            {
                "param_name": "linearregression",
                "param_range": [KNeighborsRegressor(), LinearRegression()],
            },
        ),
    ],
)
def test_a_pipeline_on_a_frame_with_text_gaps_and_an_index(curve, options):
    frame = pd.DataFrame(
        {"x": np.where(X[:, 0] > 1, np.nan, X[:, 1]), "kind": LABELS},
        index=np.arange(53)[::-1],
    )
    prepare = make_column_transformer(
        (SimpleImputer(), ["x"]), (OneHotEncoder(drop="first"), ["kind"])
    )
    model = make_pipeline(prepare, LinearRegression())
    targets = pd.Series(y, index=frame.index)
    assert_agrees(curve, model, frame, targets, cv=2, **options)


@pytest.mark.parametrize(
    "options",
    [{}, {"train_sizes": [42, 7]}, {"train_sizes": np.array([9, 30])}],
)
def test_default_sizes_and_counts(options):
    assert_agrees(learning_curve, LinearRegression(), X, y, **options)


def test_default_shares_round_as_scikit_learns_do():
    rows = np.arange(400.0)[:, None]
    assert_agrees(
        learning_curve, LinearRegression(), rows, rows[:, 0], cv=KFold(2)
    )


def test_a_column_of_targets_does_not_broadcast():
    options = {"cv": 2, "scoring": "neg_mean_squared_error"}
    with pytest.warns(UserWarning, match="column-vector"):
        column = learning_curve(LinearRegression(), X, y[:, None], **options)
    flat = learning_curve(LinearRegression(), X, y, **options)
    assert_array_equal(column[1:], flat[1:])


def rows_scored(**options):
    """Return the rows of each call to the scorer, as sets."""
    seen = []

    def record(model, rows, targets):
        seen.append(frozenset(targets.tolist()))
        return 0

    split = [(np.arange(40), np.arange(40, 53))]
    options |= {"cv": split, "train_sizes": [5, 20], "scoring": record}
    learning_curve(LinearRegression(), X, np.arange(53), **options)
    return sorted(set(seen), key=len)


def test_shuffling_draws_nested_subsets_of_the_training_rows_alone():
    few, held_out, more = rows_scored(shuffle=True, random_state=0)
    assert (len(few), len(more)) == (5, 20)
    assert few < more < set(range(40))
    assert held_out == set(range(40, 53))
    assert rows_scored(shuffle=False)[0] == set(range(5)) != few
    assert rows_scored()[0] == few
    assert rows_scored(shuffle=True, random_state=1)[0] != few


def test_a_sorted_table_does_not_seem_to_need_more_rows():
    x = np.linspace(-1.7, 1.7, 200)[:, None]
    folds = KFold(5, shuffle=True, random_state=0)
    _, _, scores = learning_curve(KNeighborsRegressor(1), x, x[:, 0], cv=folds)
    assert scores.min() > 0.95


def test_the_fewest_rows_hold_a_rare_class():
    labels = np.repeat([0, 1], [48, 5])
    _, positives, _ = learning_curve(
        KNeighborsClassifier(1),
        X,
        labels,
        train_sizes=[2, 21],
        scoring=lambda model, rows, targets: targets.sum(),
    )
    assert positives.tolist() == [[1] * 5, [2] * 5]


def test_every_fit_gets_the_stated_number_of_rows():
    splits = [(range(30), range(40, 53)), (range(10), range(40, 53))]
    sizes, counted, _ = learning_curve(
        LinearRegression(),
        X,
        y,
        cv=splits,
        train_sizes=[0.01, 0.5, 1.0],
        scoring=lambda model, rows, targets: len(rows),
    )
    assert_array_equal(sizes, [1, 5, 10])
    assert_array_equal(counted, [[1, 1], [5, 5], [10, 10]])


@both_curves
def test_processes_change_no_result(curve, options):
    if curve is learning_curve:
        options = options | {"shuffle": True, "random_state": 0}
    alone, shared = (
        curve(KNeighborsRegressor(), X, y, n_jobs=n_jobs, **options)
        for n_jobs in [None, 2]
    )
    for table, same in zip(alone, shared, strict=True):
        assert_array_equal(table, same)


def test_a_size_too_small_to_fit_warns_and_scores_nan():
    with pytest.warns(FitFailedWarning, match="n_neighbors"):
        _, *tables = learning_curve(
            KNeighborsRegressor(5), X, y, train_sizes=[3, 20], cv=2
        )
    for table in tables:
        assert_array_equal(np.isnan(table), [[True, True], [False, False]])


def test_an_impossible_value_warns_and_scores_nan():
    options = NEIGHBOURS | {"param_range": [2, -1], "cv": 2}
    with pytest.warns(FitFailedWarning, match="n_neighbors"):
        _, scores = validation_curve(KNeighborsRegressor(), X, y, **options)
    assert_array_equal(np.isnan(scores), [[False, False], [True, True]])


def test_repeated_sizes_warn():
    with pytest.warns(RuntimeWarning, match="1 points and not 2"):
        sizes, *_ = learning_curve(
            LinearRegression(), X, y, train_sizes=[0.5, 0.501]
        )
    assert_array_equal(sizes, [21])


@pytest.mark.parametrize(
    "sizes", [[], 5, [[5]], ["5"], [True], [0], [43], [0.5, 10], [np.nan]]
)
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="train_sizes"):
        learning_curve(LinearRegression(), X, y, train_sizes=sizes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"param_name": "neighbours"}, "Invalid parameter 'neighbours'"),
        ({"param_name": ["p"]}, "param_name"),
        ({"param_range": []}, "param_range"),
        ({"param_range": 3}, "param_range"),
        ({"param_range": "uniform"}, "param_range"),
        ({"param_range": {8, 1}}, "param_range"),
    ],
)
def test_impossible_settings_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        validation_curve(KNeighborsRegressor(), X, y, **NEIGHBOURS | changes)


@both_curves
def test_bad_data_is_refused(curve, options):
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        curve(KNeighborsRegressor(), X, y[1:], **options)
    with pytest.raises(ValueError, match="NaN"):
        curve(KNeighborsRegressor(), X * np.nan, y, **options)
    with pytest.raises(ValueError, match="must be a model"):
        curve(KNeighborsRegressor, X, y, **options)
