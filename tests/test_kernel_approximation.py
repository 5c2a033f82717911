import numpy as np
import pytest
import sklearn.kernel_approximation
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from primer_lib.kernel_approximation import RBFSampler

X = np.random.default_rng(0).normal(size=(8, 3))


@pytest.mark.parametrize("gamma", [0, 0.02, 0.3, 4.0])
def test_dot_products_are_within_five_standard_errors_of_the_kernel(gamma):
    p = 40_000
    sampler = RBFSampler(gamma=gamma, n_components=p, random_state=0)
    features = sampler.fit_transform(X)
    exact = rbf_kernel(X, gamma=gamma)
    assert_allclose(features @ features.T, exact, rtol=0, atol=5 / np.sqrt(p))


@pytest.mark.parametrize("gamma", [0.3, "scale"])
def test_the_same_draws_give_scikit_learns_features(gamma):
    class Draws(np.random.RandomState):
        """Gives scikit-learn the numbers that our seed 0 gives."""

        def __init__(self):
            super().__init__()
            rng = np.random.default_rng(0)
            self.normal, self.uniform = rng.normal, rng.uniform

    settings = {"gamma": gamma, "n_components": 7}
    centred = 3 * (X - X.mean(axis=0))
    ours = RBFSampler(**settings, random_state=0).fit(centred)
    theirs = sklearn.kernel_approximation.RBFSampler(
        **settings, random_state=Draws()
    ).fit(centred)
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-12)
    assert_array_equal(
        ours.get_feature_names_out(), theirs.get_feature_names_out()
    )


def test_transform_draws_nothing_new():
    sampler = RBFSampler(random_state=np.random.default_rng(0)).fit(X)
    assert_allclose(sampler.transform(X)[:2], sampler.transform(X[:2]))


def test_rounding_error_in_a_constant_table_does_not_set_the_scale():
    constant = np.full((3, 1), 0.1)
    scaled, plain = (
        RBFSampler(gamma=gamma, random_state=0).fit(constant).random_weights_
        for gamma in ("scale", 1.0)
    )
    assert_array_equal(scaled, plain)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_variance_beyond_a_float_is_named(unit):
    with pytest.raises(ValueError, match="Rescale X"):
        RBFSampler(gamma="scale").fit(unit * X)


@pytest.mark.parametrize("value", [1e15, -1e15, 1e100])
def test_an_angle_lost_to_rounding_is_refused(value):
    sampler = RBFSampler(random_state=0).fit(X)
    with pytest.raises(ValueError, match="Standardise"):
        sampler.transform([[value] * 3])


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="3 rows and 1,000,000,000 col"):
        RBFSampler(n_components=10**9).fit(X)
    sampler = RBFSampler(n_components=100_000).fit(X)
    with pytest.raises(ValueError, match="3,000 rows and 100,000 col"):
        sampler.transform(np.zeros((3_000, 3)))
