"""SVC and SVR give scikit-learn's models on well-conditioned data."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from primer_lib.kernels import rbf_kernel
from primer_lib.svm import (
    SVC,
    SVR,
    classification_problem,
    duality_gap,
    offset,
    pairwise_votes,
    smo_steps,
)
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
@pytest.mark.parametrize("n", [600, 2_600])
def test_whole_or_in_working_sets_the_models_are_the_same(kernel, n):
    settings = {"kernel": kernel, "C": 0.1, "coef0": 0, "tol": 1e-5}
    for name, data, method in [
        ("SVC", labelled, "decision_function"),
        ("SVR", measured, "predict"),
    ]:
        X, y, queries = data(0, n=n)
        ours = {"SVC": SVC(), "SVR": SVR(epsilon=0.1)}[name]
        ours.set_params(**settings).fit(X, y)
        theirs = getattr(sklearn.svm, name)(**settings).fit(X, y)
        assert_same_scores(
            getattr(ours, method)(queries), getattr(theirs, method)(queries)
        )
        assert abs(ours.duality_gap_) < 1e-4 * ours.dual_objective_


@pytest.mark.parametrize("steps", [0, 400])
def test_working_sets_stop_at_the_step_allowed(steps):
    model = SVC(max_iter=steps)
    with pytest.warns(ConvergenceWarning, match=f"after {steps} steps"):
        model.fit(*labelled(0, n=1_500)[:2])
    assert abs(model.dual_coef_.sum()) < 1e-9
    assert model.duality_gap_[0] > 1


def unequal_classes(sizes):
    """Return shuffled rows, with a cloud of each size, and their labels."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(range(len(sizes)), sizes))
    X = rng.normal(size=(len(sizes), 4))[y] + rng.normal(size=(len(y), 4))
    return X - X.mean(axis=0), y


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("C", [0.001, 1])
@pytest.mark.parametrize(
    "sizes", [[9, 30, 12, 8, 20, 25, 10], [1, 2, 600, *[9] * 6, 1], [110] * 5]
)
def test_stacked_pairs_agree_with_pairs_fitted_alone(kernel, C, sizes):
    X, y = unequal_classes(sizes)
    model = SVC(kernel=kernel, C=C, gamma=0.3, tol=1e-8).fit(X, y)
    for k, pair in enumerate(combinations(range(len(sizes)), 2)):
        rows = np.isin(y, pair)
        alone = clone(model).fit(X[rows], y[rows])
        # Where the best plane is flat, α is not unique, but Σ αyx is.
        w = alone.dual_coef_[0] @ alone.support_vectors_
        assert_allclose(
            model.dual_coef_[k] @ model.support_vectors_, w, atol=1e-5
        )
        assert_allclose(model.intercept_[k], alone.intercept_, atol=1e-5)
        assert_allclose(model.dual_objective_[k], alone.dual_objective_)
    assert_allclose(model.duality_gap_, 0, atol=1e-5)


def test_many_classes_in_several_stacks_agree_with_scikit_learn():
    X, y = unequal_classes([*[130] * 12, *[15] * 8])
    ours = SVC(tol=1e-6).fit(X, y)
    theirs = sklearn.svm.SVC(tol=1e-6).fit(X, y)
    assert_same_scores(ours.intercept_, -theirs.intercept_)
    assert_array_equal(ours.n_support_, theirs.n_support_)


def test_a_stack_takes_the_printed_steps():
    X, y = unequal_classes([12, 15, 9, 14, 11, 13])
    model = SVC(gamma=0.3, C=0.1, solver="smo", tol=0.05).fit(X, y)
    for k, pair in enumerate(combinations(range(6), 2)):
        rows = np.concatenate([np.flatnonzero(y == each) for each in pair])
        K = rbf_kernel(X[rows], gamma=0.3)
        signs = np.where(y[rows] == pair[1], 1, -1)
        problem = classification_problem(K, signs, 0.1)
        steps = list(smo_steps(problem, tol=0.05))
        assert model.n_iter_[k] == len(steps)
        assert_allclose(model.intercept_[k], offset(problem, steps[-1]))
        assert_allclose(
            model.duality_gap_[k], duality_gap(problem, steps[-1]), atol=1e-12
        )


def test_pairs_that_stall_in_a_stack_go_to_another_solver():
    X, y = unequal_classes([12] * 5)
    model = SVC(kernel="linear").fit(X * [1e4, 1, 1, 1], y)
    assert_allclose(model.duality_gap_, 0, atol=1e-6)


def test_stacked_twins_with_a_huge_price_are_solved_exactly():
    X, y = unequal_classes([8] * 5)
    X, y = np.vstack([X, X[y == 0][:2]]), [*y, 1, 1]
    model = SVC(C=1e6).fit(X, y)
    exact = SVC(C=1e6, solver="interior-point").fit(X, y)
    assert_allclose(model.intercept_[0], exact.intercept_[0], atol=1e-7)


def test_stacked_pairs_that_run_out_of_steps_warn():
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        model = SVC(solver="smo", max_iter=3).fit(*unequal_classes([12] * 5))
    assert_array_equal(model.n_iter_, 3)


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


def test_a_users_kernel_is_asked_for_few_entries_of_a_large_matrix():
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    sizes = []

    def bump(A, B):
        sizes.append(len(A) * len(B))
        return np.exp(-((A[:, None] - B) ** 2).sum(axis=2))

    own = SVC(kernel=bump, C=10).fit(X, X[:, 0] > 0)
    named = SVC(gamma=1.0, C=10).fit(X, X[:, 0] > 0)
    assert own.dual_objective_ == pytest.approx(named.dual_objective_, rel=1e-4)
    assert sum(sizes) < len(X) ** 2 / 2
