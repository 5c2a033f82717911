"""SVC and SVR give scikit-learn's models on well-conditioned data."""

from functools import partial

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.kernels import rbf_kernel
from primer_lib.svm import SVC, SVR, pairwise_votes
from tests.svm.dual_problems import PRICES, SEEDS

SETTINGS = st.fixed_dictionaries(
    {
        "kernel": st.sampled_from(["linear", "poly", "rbf"]),
        "C": PRICES,
        "gamma": st.sampled_from(["scale", "auto", 0.4]),
        "degree": st.sampled_from([2, 3]),
        "coef0": st.sampled_from([0, 1]),
        "tol": st.just(1e-7),
    }
)
FAST_SOLVERS = pytest.mark.parametrize("solver", ["smo", "interior-point"])
# scikit-learn keeps its kernel matrix in single precision.
assert_same_scores = partial(assert_allclose, atol=1e-3)


def labelled(seed, n_classes=2, n=30):
    """Return rows, their labels, and queries."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % n_classes
    X = rng.uniform(-1, 1, (n, 4)) + 0.7 * np.eye(4)[y]
    # On centred columns, gamma="scale" is the same in both libraries.
    return X - X.mean(axis=0), y, rng.uniform(-1, 1, (20, 4))


def measured(seed, n=30):
    """Return rows, their targets, and queries."""
    X, y, queries = labelled(seed, n=n)
    return X, 3 + np.sin(2 * X[:, 2]) + X[:, 3] + y, queries


@FAST_SOLVERS
@given(seed=SEEDS, settings=SETTINGS)
def test_two_classes_agree_with_scikit_learn(solver, seed, settings):
    X, y, queries = labelled(seed)
    ours = SVC(solver=solver, **settings).fit(X, y)
    theirs = sklearn.svm.SVC(**settings).fit(X, y)
    assert_same_scores(
        ours.decision_function(queries), theirs.decision_function(queries)
    )
    assert_array_equal(ours.support_, np.sort(theirs.support_))
    assert_array_equal(ours.n_support_, theirs.n_support_)


@given(SEEDS, st.integers(3, 4), SETTINGS)
def test_more_classes_agree_with_scikit_learn(seed, n_classes, settings):
    X, y, queries = labelled(seed, n_classes)
    ours = SVC(**settings).fit(X, y)
    theirs = sklearn.svm.SVC(break_ties=True, **settings).fit(X, y)
    assert_same_scores(
        ours.decision_function(queries), theirs.decision_function(queries)
    )
    assert_same_scores(ours.intercept_, -theirs.intercept_)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert_array_equal(ours.n_support_, theirs.n_support_)


@FAST_SOLVERS
@given(seed=SEEDS, settings=SETTINGS, epsilon=st.sampled_from([0, 0.1, 0.5]))
def test_regression_agrees_with_scikit_learn(solver, seed, settings, epsilon):
    X, y, queries = measured(seed)
    ours = SVR(solver=solver, epsilon=epsilon, **settings).fit(X, y)
    theirs = sklearn.svm.SVR(epsilon=epsilon, **settings).fit(X, y)
    assert_same_scores(ours.predict(queries), theirs.predict(queries))
    assert_array_equal(ours.support_, theirs.support_)


@pytest.mark.parametrize("solver", ["smo", "interior-point", "ascent"])
@pytest.mark.parametrize(
    ("ours", "theirs", "data"),
    [(SVC, sklearn.svm.SVC, labelled), (SVR, sklearn.svm.SVR, measured)],
)
def test_a_plane_has_scikit_learns_weights(solver, ours, theirs, data):
    X, y, _ = data(0)
    theirs = theirs(kernel="linear", tol=1e-7).fit(X + 2, y)
    shared = {"C": 1} | ({"epsilon": 0.1} if ours is SVR else {})
    ours = ours(kernel="linear", solver=solver, tol=1e-4, **shared).fit(
        X + 2, y
    )
    assert_same_scores(ours.coef_, theirs.coef_)
    assert_same_scores(ours.intercept_, theirs.intercept_)


def test_a_curved_model_has_no_weights():
    with pytest.raises(AttributeError, match="only for the linear kernel"):
        _ = SVC().fit(*labelled(0)[:2]).coef_


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("cached_rows", [3, 600])
def test_rows_made_on_demand_give_the_same_models(
    kernel, cached_rows, monkeypatch
):
    monkeypatch.setattr(
        "primer_lib.svm._matrices.CACHE_BYTES", cached_rows * 600 * 8
    )
    settings = {"kernel": kernel, "C": 0.1, "coef0": 0, "tol": 1e-5}
    for name, data, method in [
        ("SVC", labelled, "decision_function"),
        ("SVR", measured, "predict"),
    ]:
        X, y, queries = data(0, n=600)
        ours = {"SVC": SVC(), "SVR": SVR(epsilon=0.1)}[name]
        ours.set_params(**settings).fit(X, y)
        theirs = getattr(sklearn.svm, name)(**settings).fit(X, y)
        assert_same_scores(
            getattr(ours, method)(queries), getattr(theirs, method)(queries)
        )
        assert abs(ours.duality_gap_) < 1e-4 * ours.dual_objective_


@pytest.mark.parametrize("n", [30, 600])
def test_a_function_serves_as_a_kernel(n):
    def bell(X, Z):
        return np.exp(-0.5 * ((X[:, None] - Z) ** 2).sum(axis=2))

    X, y, queries = labelled(0, n=n)
    named = SVC(gamma=0.5, tol=1e-8).fit(X, y).decision_function(queries)
    for kernel in (bell, partial(rbf_kernel, gamma=0.5)):
        model = SVC(kernel=kernel, tol=1e-8).fit(X, y)
        assert_allclose(model.decision_function(queries), named, atol=1e-6)


@pytest.mark.parametrize("n", [30, 600])
@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda X, Z: X @ Z[0], "must return shape"),
        (lambda X, Z: np.sqrt(X @ Z.T - 9), "NaN"),
        (lambda X, Z: X @ Z.T + X[:, :1], "symmetric"),
    ],
)
def test_a_bad_kernel_function_is_named(n, kernel, cause):
    with pytest.raises(ValueError, match=cause):
        SVC(kernel=kernel).fit(*labelled(0, n=n)[:2])


@given(SEEDS, SETTINGS)
def test_a_classifiers_roles_match_its_margins(seed, settings):
    X, y, _ = labelled(seed)
    model = SVC(**settings).fit(X, y)
    margins = (2 * y - 1) * model.decision_function(X)
    expected = np.select(
        [margins > 1 + 1e-9, margins > 1 - 1e-9, margins > 0],
        ["outside", "on margin", "inside"],
        default="misclassified",
    )
    assert_array_equal(model.roles_, expected)


@given(SEEDS, SETTINGS)
def test_a_regressors_roles_match_its_errors(seed, settings):
    X, y, _ = measured(seed)
    model = SVR(epsilon=0.3, **settings).fit(X, y)
    beyond = np.abs(y - model.predict(X)) - 0.3
    expected = np.select(
        [beyond > 1e-9, beyond > -1e-9], ["outside", "on edge"], "inside"
    )
    assert_array_equal(model.roles_, expected)


@pytest.mark.parametrize("verbose", [0, False, 1, True])
@pytest.mark.parametrize(
    ("machine", "n_classes", "unit"),
    [(SVC, 2, "step"), (SVC, 3, "machine"), (SVR, 3, "step")],
)
def test_verbose_shows_a_bar(machine, n_classes, unit, verbose, capsys):
    machine(verbose=verbose).fit(*labelled(0, n_classes)[:2])
    shown = capsys.readouterr().out
    assert unit in shown if verbose else shown == ""


def test_a_circle_of_wins_goes_to_the_largest_total_score():
    # Class 1 beats 0, class 0 beats 2, and class 2 beats 1 by the most.
    votes = pairwise_votes([[1, -1, 5]], 3)
    assert_array_equal(votes.round(), [[1, 1, 1]])
    assert votes.argmax() == 2


def test_no_score_outweighs_a_vote():
    assert pairwise_votes([[-1e-9, -1e-9, 1e300]], 3).argmax() == 0


@pytest.mark.parametrize(
    ("scores", "cause"), [([[1, 2]], "each pair"), ([[1, 2, np.nan]], "NaN")]
)
def test_bad_scores_are_named(scores, cause):
    with pytest.raises(ValueError, match=cause):
        pairwise_votes(scores, 3)
