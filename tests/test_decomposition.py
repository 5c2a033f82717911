"""Principal components, against scikit-learn and against known answers."""

import numpy as np
import pytest
import sklearn.decomposition
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

from primer_lib import decomposition
from primer_lib.decomposition import (
    PCA,
    axes_by_dot_products,
    axes_by_svd,
    kernel_pca,
    principal_axes,
)
from primer_lib.gaussians import mean_and_covariance
from primer_lib.kernels import linear_kernel, polynomial_kernel, rbf_kernel

SHAPES = [(3000, 6), (40, 12), (12, 12), (9, 50)]
each_shape = pytest.mark.parametrize("shape", SHAPES)


def table(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + 3


def with_deviations(deviations, n, d, seed=0):
    """Return centred rows with these standard deviations, and their axes."""
    rng = np.random.default_rng(seed)
    draws = rng.normal(size=(n, len(deviations)))
    U, _ = np.linalg.qr(draws - draws.mean(axis=0))
    V, _ = np.linalg.qr(rng.normal(size=(d, len(deviations))))
    return np.sqrt(n - 1) * (U * deviations) @ V.T, V.T


def assert_same_axes(actual, expected, atol=1e-8):
    signs = np.sign(np.vecdot(actual, expected))[:, None]
    assert_allclose(actual * signs, expected, atol=atol)


@each_shape
@pytest.mark.parametrize("n_components", [1, 5, 0.5, 0.95])
@pytest.mark.parametrize("whiten", [False, True])
def test_it_agrees_with_scikit_learn(shape, n_components, whiten):
    X, new = table(*shape), table(7, shape[1], seed=1)
    ours = PCA(n_components, whiten=whiten).fit(X)
    theirs = sklearn.decomposition.PCA(
        n_components, whiten=whiten, svd_solver="full"
    ).fit(X)
    for name in (
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
        "mean_",
        "n_components_",
    ):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    Z = theirs.transform(new)
    assert_allclose(ours.transform(new), Z, atol=1e-9)
    assert_allclose(ours.inverse_transform(Z), theirs.inverse_transform(Z))
    assert_array_equal(
        ours.get_feature_names_out(), theirs.get_feature_names_out()
    )


def test_it_agrees_with_scikit_learn_on_columns_of_unlike_units():
    X = load_wine().data
    theirs = sklearn.decomposition.PCA(whiten=True, svd_solver="full").fit(X)
    assert_allclose(
        PCA(whiten=True).fit_transform(X), theirs.transform(X), atol=1e-8
    )


@each_shape
@pytest.mark.parametrize("offset", [0, 1e9])
def test_every_route_diagonalises_the_covariance(shape, offset):
    X = table(*shape) + offset
    expected_mean, covariance = mean_and_covariance(X)
    routes = principal_axes(X), axes_by_svd(X), axes_by_dot_products(X, 5)
    for mean, variances, Vt in routes:
        assert_allclose(mean, expected_mean, rtol=1e-13)
        assert_allclose(variances.sum(), np.trace(covariance))
        assert (np.diff(variances) <= 0).all()
        assert variances[-1] >= 0
        assert_allclose(Vt @ Vt.T, np.eye(len(Vt)), atol=1e-12)
        assert_allclose(
            Vt @ covariance @ Vt.T, np.diag(variances[: len(Vt)]), atol=1e-10
        )


@each_shape
def test_the_error_is_the_variance_that_was_dropped(shape):
    X = table(*shape)
    model = PCA(3).fit(X)
    misses = X - model.inverse_transform(model.transform(X))
    dropped = PCA().fit(X).explained_variance_[3:].sum()
    assert_allclose(np.sum(misses**2) / (len(X) - 1), dropped)


@pytest.mark.parametrize("shape", [(200, 6), (8, 30)])
def test_faint_variances_keep_their_digits(shape):
    deviations = np.array([1, 1e-2, 1e-4, 1e-6, 1e-8, 1e-9])
    X, axes = with_deviations(deviations, *shape)
    model = PCA(6).fit(X)
    assert_allclose(model.explained_variance_, deviations**2, rtol=1e-5)
    assert_same_axes(model.components_, axes, atol=1e-5)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 10_000),
    st.sampled_from(SHAPES),
    st.sampled_from([0, 20, 1e6, 1e9]),
    st.sampled_from([1e-30, 1, 1e30]),
    st.sampled_from([0.5, 4e-3, 1e-4]),
    st.sampled_from([None, 5]),
)
def test_whitening_does_not_magnify_rounding_error(
    seed, shape, offset, unit, least, k
):
    X, _ = with_deviations([1, 0.7, least], *shape, seed)
    model = PCA(k, whiten=True)
    Z = model.fit_transform((X + offset) * unit)
    assert_allclose(np.cov(Z[:, :3].T), np.eye(3), atol=1e-6)
    assert not Z[:, 3:].any()
    assert not model.explained_variance_[3:].any()
    Vt = model.components_
    assert_allclose(Vt @ Vt.T, np.eye(len(Vt)), atol=1e-12)


def assert_matches_the_svd(X, k):
    model, (_, variances, Vt) = PCA(k).fit(X), axes_by_svd(X)
    assert_allclose(model.explained_variance_, variances[:k], rtol=1e-9)
    shares = variances[:k] / variances.sum()
    assert_allclose(model.explained_variance_ratio_, shares, rtol=1e-9)
    # Axes of equal variance are not unique, but the space that they span is.
    V = model.components_.T
    assert_allclose(V @ V.T, Vt[:k].T @ Vt[:k], atol=1e-9)


@pytest.mark.parametrize("shape", [(450, 400), (400, 450)])
@pytest.mark.parametrize(
    ("deviations", "unit", "offset"),
    [
        (0.7 ** np.arange(60), 1, 1e9),
        (0.7 ** np.arange(60), 1e95, 0),
        (0.7 ** np.arange(60), 1e-95, 0),
        (np.r_[1, 1, 1, 1, 0.5 ** np.arange(1, 30)], 1, 0),
        (np.array([1, 0.5, 0.1, 0.01]), 1, 0),
    ],
)
def test_a_few_axes_of_a_large_table_are_found_without_the_rest(
    shape, deviations, unit, offset, monkeypatch
):
    monkeypatch.delattr(decomposition, "principal_axes")
    monkeypatch.delattr(decomposition, "axes_by_dot_products")
    X, _ = with_deviations(deviations, *shape)
    X[:, :3] = 0.1
    assert_matches_the_svd(unit * X + offset, 4)


@pytest.mark.parametrize(
    "deviations",
    [np.linspace(1, 0.9, 390), np.array([1, 1e-2, 1e-4, 1e-5, 1e-7])],
    ids=["flat", "faint"],
)
def test_a_large_table_that_is_hard_to_iterate_on_stays_exact(deviations):
    assert_matches_the_svd(with_deviations(deviations, 400, 450)[0], 4)


def test_a_temperature_in_two_units_has_one_direction():
    celsius = np.array([20.1, 20.7, 21.2, 22.6])
    model = PCA().fit(np.column_stack([celsius, celsius + 1e9]))
    assert_allclose(model.explained_variance_ratio_, [1, 0])


def test_a_small_column_outranks_the_rounding_of_a_large_one():
    jitter = 1e9 + np.spacing(1e9) * np.array([0, 0, 1, 1])
    small = 1e-9 * np.array([1, -1, 1, -1])
    model = PCA(whiten=True).fit(np.column_stack([jitter, small]))
    assert_allclose(model.explained_variance_, [small.var(ddof=1), 0])


@each_shape
@pytest.mark.parametrize("constant", [0, 0.1, 1e9, 1e90])
def test_a_constant_column_changes_nothing(shape, constant):
    X = table(*shape)
    padded = np.insert(X, 2, constant, axis=1)
    expected = PCA(5, whiten=True).fit_transform(X)
    for k in (5, None):
        Z = PCA(k, whiten=True).fit_transform(padded)
        assert_allclose(Z[:, :5], expected, atol=1e-8)
    assert not Z[:, -1].any()


def test_a_faint_column_is_not_taken_for_a_constant_one():
    X, blip = table(200, 3), 1e-9 * np.eye(200)[7]  # its two ends are equal
    X = np.column_stack([np.zeros(200), X, blip])
    variances = PCA().fit(X).explained_variance_
    assert_allclose(variances[:4], axes_by_svd(X)[1][:4], rtol=1e-4)
    assert variances[4] == 0


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
@pytest.mark.parametrize("n_components", [None, 2, 0.9])
def test_rows_that_are_all_the_same(shape, n_components):
    X = np.full(shape, 0.1)
    model = PCA(n_components, whiten=True).fit(X)
    assert not model.explained_variance_ratio_.any()
    assert not model.transform(X + 1).any()
    assert_array_equal(model.inverse_transform(model.transform(X)), X)


def test_duplicate_rows_add_no_direction():
    X = table(3, 8)
    once, often = PCA(2).fit(X), PCA().fit(np.tile(X, (20, 1)))
    assert_allclose(often.components_[:2], once.components_, atol=1e-10)
    assert np.count_nonzero(often.explained_variance_) == 2


@pytest.mark.parametrize("nudge", [-1e-12, 0, 1e-12])
def test_rounding_does_not_choose_between_entries_that_tie(nudge):
    X = np.array([[2, -2], [-2, 2], [1, 1], [-1, -1]]) * [1, 1 + nudge]
    assert_allclose(PCA().fit(X).components_ * 2**0.5, [[1, -1], [1, 1]])


def test_a_share_close_to_one_keeps_only_what_varies():
    X, _ = with_deviations([3, 2, 1], 50, 6)
    assert PCA(1 - 1e-12).fit(X).n_components_ == 3


@pytest.mark.parametrize(
    ("n_components", "cause"),
    [
        (0, "at least 1"),
        (True, "integer"),
        (1.0, "unless an integer"),
        ("mle", "unless an integer"),
        (4, "at most 3"),
    ],
)
def test_an_impossible_number_of_components(n_components, cause):
    with pytest.raises(ValueError, match=cause):
        PCA(n_components).fit(table(10, 3))


def test_coordinates_of_the_wrong_width():
    with pytest.raises(ValueError, match="3 columns, but there are 2"):
        PCA(2).fit(table(10, 3)).inverse_transform(table(4, 3))


@pytest.mark.parametrize(
    "route", [principal_axes, axes_by_svd, lambda X: axes_by_dot_products(X, 1)]
)
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([[1, 2]], "two rows"),
        ([1, 2], "shape"),
        ([[1], [np.nan]], "NaN"),
        ([[1e-200], [3e-200]], "underflows"),
    ],
)
def test_the_functions_name_what_they_refuse(route, X, cause):
    with pytest.raises(ValueError, match=cause):
        route(X)


@pytest.mark.parametrize(
    "kernel", [linear_kernel, polynomial_kernel, rbf_kernel]
)
def test_kernel_pca_agrees_with_scikit_learn(kernel):
    X, new = table(60, 4), table(9, 4, seed=1)
    K, K_new = kernel(X), kernel(new, X)
    theirs = sklearn.decomposition.KernelPCA(3, kernel="precomputed")
    assert_allclose(kernel_pca(K, 3), theirs.fit_transform(K), atol=1e-8)
    assert_allclose(kernel_pca(K, 3, K_new), theirs.transform(K_new), atol=1e-8)


def test_the_linear_kernel_gives_ordinary_pca():
    X, new = table(30, 4), table(9, 4, seed=1)
    Z = kernel_pca(X @ X.T, 4, new @ X.T)
    assert_same_axes(Z.T, PCA().fit(X).transform(new).T)


@pytest.mark.parametrize(
    ("K", "k", "K_new", "cause"),
    [
        (linear_kernel(table(9, 2)), 3, None, "has 2 direction"),
        (linear_kernel(table(9, 2) + 1e9), 1, None, "far from the origin"),
        (np.eye(3), 4, None, "has 2 direction"),
        (-np.eye(3), 1, None, "has 0 direction"),
        (np.triu(np.ones((3, 3))), 1, None, "symmetric"),
        (np.eye(3), 1, np.ones((3, 1)), "K_new must have shape"),
        (np.eye(3), 0, None, "at least 1"),
    ],
)
def test_kernel_pca_names_what_it_refuses(K, k, K_new, cause):
    with pytest.raises(ValueError, match=cause):
        kernel_pca(K, k, K_new)
