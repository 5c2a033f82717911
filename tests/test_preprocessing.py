"""The transformers, against scikit-learn's and on hard inputs."""

import numpy as np
import pandas as pd
import pytest
import sklearn.preprocessing
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import primer_lib.preprocessing
from primer_lib.datasets import data_path, load_auto_mpg
from primer_lib.preprocessing import PolynomialFeatures, StandardScaler


@pytest.mark.parametrize("step", ["with_mean", "with_std"])
def test_a_step_of_the_scaler_can_be_left_out(step):
    X = load_auto_mpg().data
    ours = StandardScaler(**{step: False}).fit(X)
    theirs = sklearn.preprocessing.StandardScaler(**{step: False}).fit(X)
    assert_allclose(ours.transform(X), theirs.transform(X))
    assert_allclose(ours.inverse_transform(ours.transform(X)), X)


def standardised(values):
    return StandardScaler().fit_transform(np.c_[values]).ravel()


def test_the_scaler_agrees_with_scikit_learn_and_can_be_undone():
    train, test = np.split(load_auto_mpg().data, 2)
    ours = StandardScaler().fit(train)
    theirs = sklearn.preprocessing.StandardScaler().fit(train)
    for name in ("mean_", "var_", "scale_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name))
    assert_allclose(ours.transform(test), theirs.transform(test))
    assert_allclose(ours.inverse_transform(ours.transform(test)), test)


@pytest.mark.parametrize(
    "values", [[0.1] * 3, [0, 0], [-5], [1e20 / 3] * 999, [0.3, 0.1 + 0.2]]
)
def test_a_constant_becomes_exact_zeros(values):
    assert not standardised(values).any()
    assert StandardScaler().fit(np.c_[values]).scale_ == [1]


@pytest.mark.parametrize(
    "values",
    [
        [1e-20, 3e-20],
        [1e-100, 3e-100],
        [1e99, 3e99],
        [1e15, 1e15 + 2],
        np.array([10, 200], dtype=np.uint8),
    ],
)
def test_units_and_offsets_do_not_change_the_scaled_values(values):
    assert_allclose(standardised(values), [-1, 1])


def test_undoing_needs_a_fit_and_the_same_number_of_features():
    with pytest.raises(ValueError, match="not fitted"):
        StandardScaler().inverse_transform([[0]])
    with pytest.raises(ValueError, match=r"1 features.*expecting 2"):
        StandardScaler().fit(np.eye(2)).inverse_transform([[0]])


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize(
    ("degree", "include_bias"), [(0, True), (1, False), (2, True), (4, False)]
)
def test_the_products_are_those_of_scikit_learn(d, degree, include_bias):
    X = np.random.default_rng(0).normal(size=(5, d))
    ours, theirs = (
        module.PolynomialFeatures(degree, include_bias=include_bias).fit(X)
        for module in (primer_lib.preprocessing, sklearn.preprocessing)
    )
    assert_allclose(ours.transform(X), theirs.transform(X))
    assert_array_equal(ours.powers_, theirs.powers_)
    assert_array_equal(
        ours.get_feature_names_out(), theirs.get_feature_names_out()
    )
    assert ours.n_output_features_ == theirs.n_output_features_


def test_products_of_small_integers_do_not_wrap():
    X = np.array([[200]], dtype=np.uint8)
    assert PolynomialFeatures().fit_transform(X).tolist() == [[1, 200, 40_000]]


@pytest.mark.parametrize(
    ("expand", "shape", "cause"),
    [
        (PolynomialFeatures(10), (2, 100), "46,897,636,623,981 columns"),
        (PolynomialFeatures(5), (10_000, 20), "10,000 rows.*2 GB"),
        (PolynomialFeatures(10**9), (2, 1), "degree must be at most"),
        (PolynomialFeatures(0, include_bias=False), (2, 1), "degree"),
    ],
)
def test_an_impossible_output_is_refused(expand, shape, cause):
    with pytest.raises(ValueError, match=cause):
        expand.fit(np.ones(shape))


def test_too_many_rows_are_refused_after_a_small_fit():
    expand = PolynomialFeatures(3).fit(np.ones((2, 20)))
    with pytest.raises(ValueError, match="too large"):
        expand.transform(np.ones((150_000, 20)))


def test_an_overflow_names_the_product():
    with pytest.raises(ValueError, match=r"x1\^4 overflows"):
        PolynomialFeatures(4).fit_transform([[1, 1e100, 0]])


def test_names_and_values_pass_through_a_column_transformer():
    cars = pd.read_csv(data_path("auto_mpg"))
    ours, theirs = (
        make_column_transformer(
            (
                make_pipeline(
                    module.StandardScaler(), module.PolynomialFeatures()
                ),
                ["weight", "horsepower"],
            ),
            (module.StandardScaler(), ["model_year"]),
        )
        .set_output(transform="pandas")
        .fit_transform(cars)
        for module in (primer_lib.preprocessing, sklearn.preprocessing)
    )
    pd.testing.assert_frame_equal(ours, theirs)
