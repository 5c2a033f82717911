"""The kernels give scikit-learn's values, and keep them far from the origin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise

from primer_lib import kernels
from primer_lib.kernels import polynomial_kernel, rbf_kernel, sigmoid_kernel


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in kernels.__all__),
        ("polynomial_kernel", {"degree": 2, "gamma": 3, "coef0": 0}),
        *(("polynomial_kernel", {"degree": k}) for k in (1, 4, 5, 7)),
        ("rbf_kernel", {"gamma": 3}),
        ("rbf_kernel", {"gamma": 1e5}),
        ("sigmoid_kernel", {"gamma": 3, "coef0": -1}),
    ],
)
def test_values_agree_with_scikit_learn(name, settings):
    X, Z = np.split(np.random.default_rng(0).normal(size=(12, 3)), [5])
    ours, theirs = getattr(kernels, name), getattr(pairwise, name)
    assert_allclose(ours(X, Z, **settings), theirs(X, Z, **settings))
    assert_allclose(ours(X, **settings), theirs(X, **settings))


@given(
    st.integers(0, 10_000),
    st.sampled_from([0, 1.7e9]),
    st.sampled_from([0, 100, 1e9]),
)
def test_rbf_survives_an_offset_and_an_outlier(seed, offset, outlier):
    X = offset + np.random.default_rng(seed).normal(size=(8, 2))
    X[0] += outlier
    exact = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / 2)
    K = rbf_kernel(X)
    assert_allclose(K, exact, atol=1e-11)
    assert K.max() <= 1


@pytest.mark.parametrize("name", kernels.__all__)
def test_small_integers_do_not_wrap(name):
    kernel, X = getattr(kernels, name), np.array([[10], [200]], np.uint8)
    assert_array_equal(kernel(X), kernel(X.astype(float)))


@pytest.mark.parametrize("name", kernels.__all__)
@pytest.mark.parametrize(
    ("Z", "cause"),
    [
        ([1, 2], "Z must have shape"),
        ([[1, 2, 3]], "X has d = 2"),
        (np.ones((0, 2)), "empty"),
        ([[1, np.nan]], "NaN"),
        ([[1, 1j]], "must be real"),
    ],
)
def test_a_bad_table_is_named(name, Z, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(kernels, name)([[1, 2]], Z)


@pytest.mark.parametrize(
    ("kernel", "setting", "value"),
    [
        (rbf_kernel, "gamma", -1),
        (polynomial_kernel, "degree", -1),
        (sigmoid_kernel, "coef0", np.nan),
    ],
)
def test_a_bad_setting_is_named(kernel, setting, value):
    with pytest.raises(ValueError, match=setting):
        kernel([[1, 2]], **{setting: value})
