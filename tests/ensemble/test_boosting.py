"""Gradient boosting, against scikit-learn, closed forms and hard inputs."""

import numpy as np
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from primer_lib.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    best_constant,
    boost,
    curvature,
    newton_leaves,
)
from primer_lib.losses import (
    BinaryCrossEntropy,
    CategoricalCrossEntropy,
    Huber,
    SquaredError,
)
from primer_lib.metrics import log_loss, mean_squared_error
from primer_lib.model_selection import train_test_split

KINDS = [GradientBoostingRegressor, GradientBoostingClassifier]
each_kind = pytest.mark.parametrize("kind", KINDS)
each_task = pytest.mark.parametrize("classes", [None, 2, 4])


def task(classes, n=300, seed=0):
    """Return a kind of model, rows exact in float32, and noisy targets."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)).astype(np.float32).astype(float)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=n)
    if classes is None:
        return GradientBoostingRegressor, X, y
    edges = np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1] ** 0.7)
    return GradientBoostingClassifier, X, np.digitize(y, edges)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def staged_losses(model, X, y):
    if isinstance(model, GradientBoostingRegressor):
        return [mean_squared_error(y, F) for F in model.staged_predict(X)]
    return [log_loss(y, P) for P in model.staged_predict_proba(X)]


@each_task
@pytest.mark.parametrize(
    "settings",
    [
        {"min_samples_leaf": 5, "max_depth": 2, "n_estimators": 40},
        {"min_samples_leaf": 20, "learning_rate": 0.5, "n_estimators": 15},
        {"min_samples_leaf": 10, "min_samples_split": 300, "n_estimators": 10},
        {"min_samples_leaf": 150, "max_depth": None, "n_estimators": 10},
    ],
    ids=str,
)
def test_every_stage_matches_scikit_learn(classes, settings):
    # Large nodes seldom hold tied splits. The next test covers those.
    kind, X, y = task(classes, n=1000)
    _, queries, _ = task(classes, seed=1)
    ours = kind(**settings).fit(X, y)
    oracle = getattr(sklearn.ensemble, kind.__name__)
    theirs = oracle(**settings, random_state=0).fit(X, y)
    methods = ["predict", "predict_proba", "decision_function"]
    for name in methods if classes else methods[:1]:
        assert_allclose(
            getattr(ours, name)(queries),
            getattr(theirs, name)(queries),
            atol=1e-10,
        )
        our_stages, their_stages = (
            np.squeeze(list(getattr(model, f"staged_{name}")(queries)))
            for model in (ours, theirs)
        )
        assert_allclose(our_stages, their_stages, atol=1e-10)
    assert ours.estimators_.shape == theirs.estimators_.shape
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    deviance = 2 if classes == 2 else 1
    assert_allclose(deviance * ours.train_score_, theirs.train_score_)


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_default_fit_matches_scikit_learn(seed):
    # Two features can part the training rows alike, and new rows differently.
    kind, X, y = task(None, seed=seed)
    theirs = sklearn.ensemble.GradientBoostingRegressor(
        min_samples_leaf=5, random_state=0
    )
    ours = kind(min_samples_leaf=5).fit(X, y)
    assert_allclose(ours.predict(X), theirs.fit(X, y).predict(X), atol=1e-10)


def split_alike(ours, theirs, X, a=0, b=0):
    """Say whether two trees part X alike; if not, they must be tied."""
    sides, costs = [], []
    for tree, node in (ours, a), (theirs, b):
        children = [tree.children_left[node], tree.children_right[node]]
        if children[0] == -1:
            sides.append(None)
            children = [node]
        else:
            sides.append(X[:, tree.feature[node]] <= tree.threshold[node])
        costs.append(tree.impurity[children] @ tree.n_node_samples[children])
    assert costs[0] == pytest.approx(costs[1], abs=1e-10)
    if sides[0] is None or sides[1] is None:
        return True  # both are leaves, or the pulls here are all equal
    return np.array_equal(*sides) and all(
        split_alike(ours, theirs, X[rows], mine[a], other[b])
        for rows, mine, other in [
            (sides[0], ours.children_left, theirs.children_left),
            (~sides[0], ours.children_right, theirs.children_right),
        ]
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_only_an_exact_tie_parts_us_from_scikit_learn(classes, seed):
    kind, X, y = task(classes, seed=seed)
    settings = {"min_samples_leaf": 5, "n_estimators": 10, "random_state": 0}
    ours = kind(**settings).fit(X, y)
    theirs = sklearn.ensemble.GradientBoostingClassifier(**settings).fit(X, y)
    pairs = zip(ours.estimators_.flat, theirs.estimators_.flat, strict=True)
    if all(split_alike(a.tree_, b.tree_, X) for a, b in pairs):
        assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@each_kind
def test_the_defaults_but_tol_are_scikit_learns(kind):
    theirs = getattr(sklearn.ensemble, kind.__name__)().get_params()
    assert kind(tol=1e-4).get_params().items() <= theirs.items()


@each_task
def test_the_model_is_its_start_plus_its_trees(classes):
    kind, X, y = task(classes)
    model = kind(n_estimators=4, learning_rate=0.3).fit(X, y)
    steps = [[h.predict(X) for h in stage] for stage in model.estimators_]
    total = model.start_ + 0.3 * np.sum(steps, axis=0).T
    assert_allclose(scores(model, X), total.squeeze(), atol=1e-12)
    assert_allclose(model.train_score_, staged_losses(model, X, y))
    model.set_params(learning_rate=1)  # takes effect only at the next fit
    assert_allclose(scores(model, X), total.squeeze(), atol=1e-12)


@pytest.mark.parametrize("eta", [0.1, 1, 1.9])
def test_a_stage_removes_what_the_theorem_says(eta):
    kind, X, y = task(None)
    model = kind(n_estimators=5, learning_rate=eta).fit(X, y)
    sizes = [np.mean(h.predict(X) ** 2) for h in model.estimators_[:, 0]]
    falls = -np.diff([y.var(), *model.train_score_])
    assert_allclose(falls, eta * (2 - eta) * np.array(sizes))


LOSSES = [
    (SquaredError(), column(1, 2, 9, 4, 4)),
    (BinaryCrossEntropy(), column(0, 0, 1, 0, 0)),
    (CategoricalCrossEntropy(), np.eye(3)[[0, 1, 1, 2, 1]]),
]


@pytest.mark.parametrize(("loss", "Y"), LOSSES)
def test_the_best_constant_minimises_the_loss(loss, Y):
    def total(start):
        return loss.value(Y, np.tile(start, (len(Y), 1))).sum()

    least = minimize(total, np.zeros(Y.shape[1])).fun
    assert total(best_constant(loss, Y)) == pytest.approx(least)


@pytest.mark.parametrize(("loss", "Y"), LOSSES)
def test_the_curvature_is_the_slope_of_the_gradient(loss, Y):
    F, K = np.random.default_rng(0).normal(size=Y.shape), Y.shape[1]
    for k, h in enumerate(1e-5 * np.eye(K)):
        slope = (loss.gradient(Y, F + h) - loss.gradient(Y, F - h)) / 2e-5
        factor = K / (K - 1) if K > 1 else 1
        assert_allclose(curvature(loss, F)[:, k], factor * slope[:, k], 1e-6)


@pytest.mark.parametrize(
    ("Y", "cause"),
    [
        (column(-1, 1, 1), "labels 0 and 1"),
        (column(1, 1), "row of each"),
        (column(), "Y is empty"),
    ],
)
def test_labels_with_no_best_constant_are_refused(Y, cause):
    with pytest.raises(ValueError, match=cause):
        best_constant(BinaryCrossEntropy(), Y)


def test_a_softmax_of_one_score_is_refused():
    with pytest.raises(ValueError, match="number of classes"):
        curvature(CategoricalCrossEntropy(), column(0, 1))


def test_a_leaf_without_curvature_stays_put():
    u, c = np.array([1.0, 2, -1]), np.array([1.0, 5, 0])
    assert_array_equal(newton_leaves(np.array([1, 1, 2]), u, c), [0, 0.5, 0])


@pytest.mark.parametrize(
    ("X", "Y", "loss", "cause"),
    [
        (column(0, 1), column(0, 1), Huber(), "loss must be"),
        (column(0, 1), np.array([0.0, 1]), SquaredError(), "Y must have shape"),
        (column(0, 1), column(0, 1, 2), SquaredError(), "X has n = 2"),
        (column(0, np.nan), column(0, 1), SquaredError(), "X contains NaN"),
        (column(0, 1), column(0, np.nan), SquaredError(), "Y contains NaN"),
        (column(0, 1), column(0, 1e200), SquaredError(), "Rescale Y"),
        (column(0, 1), column(0, 2), BinaryCrossEntropy(), "labels 0 and 1"),
        (column(0, 1), column(1, 1), BinaryCrossEntropy(), "row of each"),
        (column(0, 1), np.eye(3)[:2], CategoricalCrossEntropy(), "row of each"),
    ],
)
def test_boost_names_a_bad_problem(X, Y, loss, cause):
    with pytest.raises(ValueError, match=cause):
        next(boost(X, Y, loss, 0.1))


@each_kind
def test_a_constant_column_is_passed_over(kind):
    model = kind().fit([[7, 1], [7, 2], [7, 3], [7, 4]], [0, 0, 1, 1])
    queries = [[7, 2.5], [7, np.nextafter(2.5, 3)]]
    assert_allclose(model.predict(queries), [0, 1], atol=1e-4)
    assert_array_equal(model.feature_importances_, [0, 1])


@pytest.mark.parametrize("y", [[0, 1, 1], [0, 1, 1, 2, 2, 2]])
def test_with_nothing_to_split_on_the_shares_are_predicted(y):
    model = GradientBoostingClassifier().fit(np.full((len(y), 1), 2), y)
    assert_allclose(model.predict_proba([[5]])[0], np.bincount(y) / len(y))
    assert_array_equal(model.feature_importances_, [0])


@each_kind
def test_neighbouring_floats_are_told_apart(kind):
    x = column(0.3, 0.1 + 0.2)
    assert_allclose(kind().fit(x, [0, 1]).predict(x), [0, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-9, 0), (1, 1e9), (1e-99, 0), (1e99, 0)]
)
def test_units_and_offsets_change_nothing(unit, offset):
    y = np.array([1, 1, 3, 3]) * unit + offset
    model = GradientBoostingRegressor().fit(column(0, 1, 2, 3), y)
    found = (model.predict(column(0, 1.5, 1.51, 3)) - offset) / unit
    expected = 2 + np.array([-1, -1, 1, 1]) * (1 - 0.9**100)
    assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("unit", [1e-120, 1e120])
def test_targets_whose_squares_would_not_fit_are_refused(unit):
    with pytest.raises(ValueError, match="Rescale y"):
        GradientBoostingRegressor().fit(column(0, 1), [unit, 3 * unit])


@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1])
def test_a_constant_target_is_predicted(value):
    model = GradientBoostingRegressor().fit(column(0, 1, 2), [value] * 3)
    assert_array_equal(model.predict([[5]]), value)


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 1, 2, 2]])
def test_separable_classes_do_not_overflow(y):
    x = column(-2000, -1000, 1000, 2000)
    model = GradientBoostingClassifier(learning_rate=5, n_estimators=120)
    P = model.fit(x, y).predict_proba(column(-1e6, 1e6))
    assert_allclose(P, np.eye(max(y) + 1)[[0, -1]], atol=1e-12)


@pytest.mark.parametrize("eta", [2.1, 1e3, 1e308])
def test_divergence_names_the_learning_rate(eta):
    model = GradientBoostingRegressor(learning_rate=eta)
    with pytest.raises(ValueError, match=r"diverged.*learning_rate"):
        model.fit(column(0, 1), [0, 10])
    with pytest.raises(NotFittedError):
        model.predict([[0]])


def test_a_newton_step_that_ruins_the_fit_is_reported():
    x, y = np.zeros((200, 1)), np.zeros(200)
    x[:4], y[:2] = 1, 1
    with pytest.raises(ValueError, match="training loss rose"):
        GradientBoostingClassifier(learning_rate=1, n_estimators=3).fit(x, y)
    gentle = GradientBoostingClassifier().fit(x, y)
    assert gentle.predict_proba([[1]])[0, 1] == pytest.approx(0.5, abs=1e-3)


@each_task
@pytest.mark.parametrize("patience", [1, 5])
def test_early_stopping_keeps_the_best_stage_seen(classes, patience):
    kind, X, y = task(classes)
    settings = {"learning_rate": 0.3, "n_estimators": 40, "max_depth": 2}
    stopped = kind(
        **settings,
        n_iter_no_change=patience,
        validation_fraction=0.3,
        tol=0,
        random_state=3,
    ).fit(X, y)
    X, X_val, y, y_val = train_test_split(
        X, y, test_size=0.3, stratify=y if classes else None, random_state=3
    )
    losses = staged_losses(kind(**settings).fit(X, y), X_val, y_val)
    best = next(
        t for t in range(40) if np.argmin(losses[: t + 1 + patience]) == t
    )
    assert stopped.n_estimators_ == best + 1 < 40 - patience
    assert len(stopped.train_score_) == best + 1
    assert_allclose(staged_losses(stopped, X_val, y_val), losses[: best + 1])


def test_gains_below_tol_are_no_progress():
    kind, X, y = task(None)
    model = kind(learning_rate=1e-3, n_estimators=20, n_iter_no_change=3)
    model.set_params(random_state=0, validation_fraction=0.5)
    assert model.fit(X, y).n_estimators_ == 20
    assert model.set_params(tol=0.02).fit(X, y).n_estimators_ == 4


def test_a_given_tol_too_coarse_for_the_units_of_y_is_reported():
    kind, X, y = task(None)
    model = kind(n_iter_no_change=5, random_state=0)
    stages = model.fit(X, y).n_estimators_
    assert model.fit(X, y / 1000).n_estimators_ == stages
    with pytest.warns(ConvergenceWarning, match="Lower tol"):
        model.set_params(tol=1e-4).fit(X, y / 1000)
    assert model.n_estimators_ < stages
    assert model.set_params(tol=1e-10).fit(X, y / 1000).n_estimators_ == stages


@pytest.mark.parametrize("fraction", [0.9, 0.99])
def test_early_stopping_leaves_every_class_a_training_row(fraction):
    model = GradientBoostingClassifier(
        n_iter_no_change=2, validation_fraction=fraction, random_state=0
    )
    model.fit(column(*range(40)), [0] * 36 + [1, 1, 2, 2])
    # A class with no training row would start from log 0.
    assert np.isfinite(model.start_).sum() == 3
    with pytest.raises(ValueError, match="Early stopping needs two rows"):
        model.fit(column(0, 1), [0, 1])


def test_staged_predictions_are_checked_at_once_and_safe_to_change():
    kind, X, y = task(None)
    with pytest.raises(NotFittedError):
        kind().staged_predict(X)
    model = kind(n_estimators=2).fit(X, y)
    stages = model.staged_predict(X)
    next(stages)[:] = 0
    assert_array_equal(next(stages), model.predict(X))


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="at least two classes"):
        GradientBoostingClassifier().fit(column(0, 1), ["a", "a"])
