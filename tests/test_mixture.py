"""Gaussian mixtures, against scikit-learn, SciPy and EM's promise of ascent."""

import warnings
from itertools import islice
from unittest import mock

import numpy as np
import pytest
import sklearn.mixture
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from primer_lib import mixture as module
from primer_lib.cluster import nearest_centres
from primer_lib.mixture import (
    GaussianMixture,
    Mixture,
    e_step,
    em_steps,
    m_step,
)

X, _ = make_blobs(150, 3, cluster_std=[1, 2, 3], random_state=0)
X = X @ [[1, 0.5, 0], [0, 30, 0], [0.3, 0, 0.1]]
ONE = Mixture([1.0], [[0, 0]], [np.eye(2)])
POINT = [[1.0, 2]]


def fit(rows, k, **settings):
    return GaussianMixture(k, **{"random_state": 0} | settings).fit(rows)


def round_start(means):
    k, d = means.shape
    return Mixture(np.full(k, 1 / k), means, np.tile(np.eye(d), (k, 1, 1)))


@st.composite
def problems(draw):
    """Draw rows that repeat, and means that may be too far to win any."""
    n, d, k = (draw(st.integers(1, most)) for most in (20, 3, 4))
    rows = draw(arrays(int, (n, d), elements=st.integers(-3, 3)))
    places = st.sampled_from([-3, -1, 0, 0.5, 2, 38, 500])
    return rows * 0.7, draw(arrays(float, (k, d), elements=places))


@settings(max_examples=150)
@given(problems(), st.sampled_from([1e-6, 1e-2, 0.5]))
@example((np.array([[0.0], [1], [2], [9]]), np.array([[1.0], [9], [500]])), 0.5)
def test_em_never_lowers_the_likelihood(problem, floor):
    rows, means = problem
    steps = list(islice(em_steps(rows, round_start(means), floor), 15))
    # A variance at the floor is known to about 1e-16 of the widest.
    assert np.diff([step[2] for step in steps]).min() >= -1e-13 / floor
    for mixture, R, _ in steps:
        assert_allclose(R.sum(axis=1), 1)
        assert_allclose(mixture.weights.sum(), 1)
        assert np.linalg.eigvalsh(mixture.covariances).min() > 0.999 * floor


def test_the_floor_gives_the_likeliest_covariance_that_it_allows():
    rows = np.random.default_rng(0).normal(size=(20, 2)) @ [[2, 1], [0, 0.2]]
    _, (mean,), (covariance,) = m_step(rows, np.ones((20, 1)), floor=0.5)

    def allowed(root):
        return 0.5 * np.eye(2) + root.reshape(2, 2) @ root.reshape(2, 2).T

    def cost(root):
        return -multivariate_normal(mean, allowed(root)).logpdf(rows).sum()

    best = minimize(cost, np.eye(2).ravel()).x
    assert_allclose(covariance, allowed(best), rtol=1e-4)


@pytest.mark.parametrize("steps", [1, 4])
def test_it_takes_scikit_learns_steps_from_given_means(steps):
    shared = {"means_init": X[:3], "max_iter": steps, "tol": 0, "reg_covar": 0}
    theirs = sklearn.mixture.GaussianMixture(
        3,
        weights_init=np.full(3, 1 / 3),
        precisions_init=[np.diag(1 / X.var(axis=0))] * 3,
        **shared,
    )
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        ours = fit(X, 3, **shared)
    with pytest.warns(ConvergenceWarning):
        theirs.fit(X)
    assert (ours.n_iter_, ours.converged_) == (steps, False)
    assert ours.lower_bound_ == pytest.approx(theirs.score(X))
    for name in "weights_", "means_", "covariances_":
        assert_allclose(getattr(ours, name), getattr(theirs, name))
    for name in "predict", "predict_proba", "score_samples", "score", "bic":
        assert_allclose(
            getattr(ours, name)(X + 1), getattr(theirs, name)(X + 1)
        )


def test_the_defaults_reach_scikit_learns_closest_fit():
    theirs = sklearn.mixture.GaussianMixture(
        3, tol=1e-9, n_init=3, reg_covar=0, random_state=0
    ).fit(X)
    assert fit(X, 3).score(X) == pytest.approx(theirs.score(X), abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_do_not_stop_short(seed):
    """k-means cuts a narrow bell inside a wide one into left and right."""
    x = np.random.default_rng(seed).normal(size=(2, 500)) * [[1], [3]]
    rows, truth = x.reshape(-1, 1), ([0.5, 0.5], [[0], [0]], [[[1]], [[9]]])
    *_, (_, _, best) = islice(em_steps(rows, truth), 500)
    assert fit(rows, 2).score(rows) > best - 1e-4
    assert fit(rows, 2, tol=1e-3).score(rows) < best - 1e-4


@pytest.mark.parametrize("apart", [[1e4, 0], [1e9, 0], [1e9, 1e9]])
@pytest.mark.parametrize("is_given", [False, True])
def test_tight_clusters_far_apart_keep_their_shapes(apart, is_given):
    centres = np.array([[0, 0], apart])
    rows, groups = make_blobs(100, centers=centres, random_state=0)
    model = fit(rows, 2, means_init=centres if is_given else None)
    for group, j in enumerate(model.predict(centres)):
        expected = np.cov(rows[groups == group].T, bias=True)
        assert_allclose(model.covariances_[j], expected, atol=1e-5)


def test_a_tight_cluster_beside_a_broad_one_keeps_its_shape():
    rows, groups = make_blobs(
        100, centers=[[0], [9]], cluster_std=[1e-3, 1], random_state=0
    )
    tightest = fit(rows, 2).covariances_.min()
    assert tightest == pytest.approx(rows[groups == 0].var())


@pytest.mark.parametrize("value", [0.0, 0.1, 1e9 + 0.1])
def test_a_constant_column_changes_nothing(value):
    padded = np.insert(X, 1, value, axis=1)
    plain, model = fit(X, 3), fit(padded, 3)
    assert_allclose(model.score_samples(padded), plain.score_samples(X))
    assert model.bic(padded) == pytest.approx(plain.bic(X))
    assert_array_equal(model.means_[:, 1], value)
    assert_array_equal(model.covariances_[:, 1], 0)


def test_reg_covar_is_a_variance_in_the_units_of_x():
    variances, V = np.linalg.eigh(np.cov(X.T, bias=True))
    assert variances[0] < 4 < variances[1]
    expected = V * np.maximum(variances, 4) @ V.T
    assert_allclose(fit(X, 1, reg_covar=4).covariances_[0], expected)


def test_a_collapsed_start_does_not_beat_a_sound_one():
    rows = np.r_[make_blobs(60, centers=2, random_state=2)[0], [[7.0, -5]]]
    rng, scores = np.random.default_rng(0), {True: [], False: []}
    for _ in range(10):
        with warnings.catch_warnings(record=True, action="always") as caught:
            model = fit(rows, 3, n_init=1, random_state=rng)
        scores[bool(caught)].append(model.score(rows))
    assert max(scores[True]) > max(scores[False])
    assert fit(rows, 3).score(rows) == pytest.approx(max(scores[False]))


@pytest.mark.parametrize(
    ("rows", "k", "held"),
    [
        (np.r_[X, [[1e4, 1e6, 1e4]]], 2, 1),  # an outlier
        (np.repeat(X[:3], 7, axis=0), 3, 7),  # k distinct rows
        (np.c_[X, X[:, 0] - X[:, 1]], 1, 150),  # dependent columns
        (X.T, 1, 3),  # more features than rows
    ],
)
@pytest.mark.parametrize("reg_covar", [0, 1e-6])
def test_a_collapse_is_named(rows, k, held, reg_covar):
    with pytest.warns(ConvergenceWarning, match=f"collapsed: its {held} row"):
        model = fit(rows, k, reg_covar=reg_covar)
    assert np.isfinite(model.score(rows))


def test_dependent_columns_still_give_the_groups():
    rows, groups = make_blobs(90, centers=9 * np.eye(3), random_state=0)
    with pytest.warns(ConvergenceWarning, match="dependent columns"):
        labels = GaussianMixture(3, random_state=0).fit_predict(
            rows[:, [0, 1, 1]]
        )
    assert adjusted_rand_score(groups, labels) == 1


def test_a_mean_that_wins_no_rows_is_named():
    with pytest.warns(ConvergenceWarning, match="1 has collapsed: its 0 row"):
        model = fit(X, 2, means_init=[X[0], X[0] + 1e6])
    assert model.score(X) == pytest.approx(fit(X, 1).score(X))


def test_a_start_that_cannot_catch_up_is_dropped():
    grid = 8 * np.indices((3, 3)).reshape(2, 9).T
    rows, _ = make_blobs(2000, centers=grid, random_state=0)
    groups = nearest_centres(rows, grid)
    stuck = np.where(groups == 1, 0, groups)
    stuck[(groups == 8) & (rows[:, 0] > 16)] = 1

    def fit_from(*groupings):
        with (
            mock.patch.object(module, "_k_means", side_effect=groupings),
            mock.patch.object(module, "m_step", wraps=m_step) as steps,
        ):
            model = fit(rows, 9, n_init=len(groupings))
        return model.lower_bound_, steps.call_count

    good, bad, both = fit_from(groups), fit_from(stuck), fit_from(stuck, groups)
    assert both[0] == good[0] > bad[0]
    assert both[1] < bad[1] / 2


@pytest.mark.parametrize("seed", range(5))
def test_on_many_rows_one_start_finds_every_cloud(seed):
    """From k seeds alone, k-means usually misses one of so many clouds."""
    rows, groups = make_blobs(
        3000, 10, centers=15, cluster_std=2, random_state=seed
    )
    labels = fit(rows, 15, n_init=1, random_state=seed).predict(rows)
    assert adjusted_rand_score(groups, labels) > 0.99


def test_many_rows_need_only_k_that_are_distinct():
    with pytest.warns(ConvergenceWarning, match="collapsed: its 700 row"):
        fit(np.repeat(X[:3], 700, axis=0), 3, n_init=1)


def test_the_bic_finds_the_number_of_groups():
    rows, _ = make_blobs(300, centers=6 * np.eye(3)[:, :2], random_state=0)
    bics = [fit(rows, k, n_init=2).bic(rows) for k in range(1, 5)]
    assert np.argmin(bics) + 1 == 3


def test_a_very_distant_row_is_shared_out_once():
    R, _ = e_step([[1e50]], round_start(np.array([[0.0], [1]])))
    assert R.sum() == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit(X, 3, means_init=X[:2]), r"means_init.*\(3, 3\)"),
        (lambda: fit(np.r_[X[:2], X[:2]], 3), "only 2 distinct.* 3 groups"),
        (lambda: fit(X * 1e-90, 2).predict(X * 1e90), "overflowed"),
        (lambda: e_step(X, ONE), "X has d = 3"),
        (lambda: e_step(POINT, ONE._replace(weights=[2])), "add up to 1"),
        (lambda: e_step(POINT, ONE._replace(means=[[0, np.nan]])), "NaN"),
        (lambda: e_step(POINT, (*ONE[:2], [[[1, 1], [0, 1]]])), "symmetric"),
        (lambda: e_step(POINT, (*ONE[:2], [np.zeros((2, 2))])), "collapsed"),
        (
            lambda: e_step([[0]], ([1, 0], [[0]] * 2, [[[1]]] * 2)),
            "weight is 0",
        ),
        (lambda: m_step(X, np.ones((150, 2))), "R must add up to 1"),
        (lambda: m_step(POINT, [[2, -1]]), "R must be at least 0"),
        (lambda: m_step(X, np.ones((1, 150))), "R must have shape"),
        (lambda: em_steps(POINT, ONE, -1), "floor"),
        (lambda: list(islice(em_steps(POINT, ONE, 0), 2)), "collapsed"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
