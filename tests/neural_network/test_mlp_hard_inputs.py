import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import (
    ConvergenceWarning,
    DataConversionWarning,
    NotFittedError,
)

from primer_lib.activations import ACTIVATIONS
from primer_lib.model_selection._splitters import validation_split
from primer_lib.neural_network import MLPClassifier, MLPRegressor

MAY_NOT_CONVERGE = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)
EACH_KIND = pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
X = np.array([[-2.0], [-1], [1], [2]])
BITS = np.array([0, 0, 1, 1])


def quick(kind, **settings):
    return kind(**{"learning_rate_init": 0.01, "random_state": 0, **settings})


@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize(
    "labels",
    [[3, 3, 8, 8], ["no", "no", "yes", "yes"], [True, True, False, False]],
)
def test_predictions_come_in_the_original_labels(labels, early_stopping):
    model = quick(MLPClassifier, early_stopping=early_stopping).fit(X, labels)
    assert_array_equal(model.predict(X), labels, strict=True)


@pytest.mark.parametrize("rare_rows", [1, 2])
def test_early_stopping_learns_a_rare_class(rare_rows):
    y = np.repeat(["left", "right", "rare"], [20, 20, rare_rows])
    rows = np.repeat([[-3, 0], [3, 0], [0, 9]], [20, 20, rare_rows], axis=0)
    model = quick(MLPClassifier, early_stopping=True).fit(rows, y)
    assert_array_equal(model.predict(rows), y)


def test_any_split_shares_out_the_rows_and_trains_on_every_class():
    rng = np.random.default_rng(0)
    for _ in range(200):
        counts = [rng.integers(2, 40), *rng.integers(1, 4, rng.integers(1, 5))]
        classes = rng.permutation(np.repeat(range(len(counts)), counts))
        n, fraction = len(classes), rng.uniform(0.001, 0.999)
        train, held = validation_split(n, fraction, classes, rng)
        assert sorted([*train, *held]) == list(range(n))
        assert set(classes[train]) == set(classes)
        assert len(held) > 0


def test_each_class_gives_its_share_of_the_held_out_rows():
    classes = np.repeat([0, 1], [200, 100])
    _, held = validation_split(300, 0.07, classes, np.random.default_rng(0))
    assert np.bincount(classes[held]).tolist() == [14, 7]


@pytest.mark.parametrize(("kind", "n"), [(MLPClassifier, 3), (MLPRegressor, 1)])
def test_early_stopping_with_no_row_to_spare_is_refused(kind, n):
    with pytest.raises(ValueError, match="Early stopping needs two rows"):
        kind(early_stopping=True).fit(X[:n], np.arange(n))


@MAY_NOT_CONVERGE
@EACH_KIND
def test_early_stopping_takes_a_column_of_small_integers(kind):
    rows = np.array([[10], [40], [100], [200]], dtype=np.uint8)
    y = np.array([[10], [10], [200], [200]], dtype=np.uint8)
    model = kind(early_stopping=True, max_iter=5, random_state=0)
    expected = model.fit(1.0 * rows, 1.0 * y[:, 0]).validation_loss_curve_
    with pytest.warns(DataConversionWarning, match="column-vector"):
        assert model.fit(rows, y).validation_loss_curve_ == expected


def test_small_integer_parameters_do_not_wrap():
    sizes = {"hidden_layer_sizes": [200, 200], "max_iter": 255, "batch_size": 3}
    small = {name: np.uint8(value) for name, value in sizes.items()}
    expected = quick(MLPClassifier, **sizes).fit(X, BITS).loss_curve_
    assert quick(MLPClassifier, **small).fit(X, BITS).loss_curve_ == expected


def test_the_intercept_is_not_penalised():
    model = MLPRegressor((), solver="sgd", alpha=4, learning_rate_init=0.1)
    model.set_params(n_iter_no_change=np.inf, max_iter=400, random_state=0)
    with pytest.warns(ConvergenceWarning):
        model.fit([[0], [1], [2], [3]], [100, 102, 104, 106])
    # λ = 4/4 halves the slope on a standardised feature.
    assert_allclose(model.predict([[0], [1]]), [101.5, 102.5])


def test_a_constant_column_and_target_draw_no_warning():
    rows = np.hstack([X, np.full((4, 1), 4.0)])[:3]
    model = MLPRegressor(random_state=0).fit(rows, [0.1] * 3)
    assert_array_equal(model.predict(rows), 0.1)


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 0, 1, 2]])
@MAY_NOT_CONVERGE
def test_huge_scores_give_probabilities_of_zero_and_one(y):
    model = MLPClassifier(random_state=0, learning_rate_init=1e-4)
    P = model.fit(1000 * X, y).predict_proba([[-1e9], [1e9]])
    assert P[0, 0] == P[1, 1:].max() == 1
    assert P.sum() == 2


@MAY_NOT_CONVERGE
@EACH_KIND
def test_a_query_that_overflows_is_refused(kind):
    model = quick(kind, hidden_layer_sizes=20, activation="identity")
    model.fit(X, 10 * BITS)
    model.coefs_[0] *= 1e250
    with pytest.raises(ValueError, match=r"overflowed.*Rescale"):
        model.predict([[1e100]])


def test_a_loss_that_overflows_is_not_blamed_on_the_rate():
    with pytest.raises(ValueError, match="Rescale y"):
        quick(MLPRegressor).fit(X, 1e200 * BITS)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("early_stopping", [False, True])
def test_divergence_names_the_learning_rate(activation, early_stopping):
    x = np.array([1000, 2000, 3000, 4000])
    model = quick(MLPRegressor, solver="sgd", learning_rate_init=100)
    model.set_params(activation=activation, early_stopping=early_stopping)
    with pytest.raises(ValueError, match=r"learning_rate_init=100:.*scale"):
        model.fit(x[:, None], x)
    with pytest.raises(NotFittedError):
        model.predict(x[:, None])


@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("eta", [1e4, 1e300])
def test_a_diverging_classifier_names_the_learning_rate(solver, eta):
    rows = np.random.default_rng(0).normal(size=(60, 2))
    model = quick(MLPClassifier, solver=solver, learning_rate_init=eta)
    with pytest.raises(ValueError, match="diverged with learning_rate_init"):
        model.fit(rows, np.arange(60) % 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_iter": 2}, "max_iter=2"),
        (
            {"learning_rate_init": 1e-12, "tol": 1e-4},
            "stalled.*learning_rate_init=1e-12",
        ),
    ],
)
def test_an_unfinished_fit_warns_at_the_callers_line(settings, message):
    with pytest.warns(ConvergenceWarning, match=message) as caught:
        quick(MLPRegressor, **settings).fit(X, [1, 0, 0, 1])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"hidden_layer_sizes": (4, 0)}, "hidden_layer_sizes"),
        ({"hidden_layer_sizes": (2.5,)}, "hidden_layer_sizes"),
        ({"hidden_layer_sizes": (), "dropout": 0.5}, "dropout"),
        ({"dropout": 1}, "dropout"),
        ({"solver": "lbfgs"}, "solver"),
        ({"validation_fraction": 1}, "validation_fraction"),
    ],
)
def test_an_impossible_parameter_is_named(settings, name):
    with pytest.raises(ValueError, match=name):
        MLPClassifier(**settings).fit(X, BITS)
