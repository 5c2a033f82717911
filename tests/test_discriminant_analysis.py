import numpy as np
import pytest
import sklearn.discriminant_analysis
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn_version import sklearn_is_before

from primer_lib.discriminant_analysis import LinearDiscriminantAnalysis


def classes(sizes=(30, 12, 20), d=3):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(y), d)) @ rng.normal(size=(d, d))
    return noise + rng.normal(size=(len(sizes), d))[y], y


def probabilities(X, y):
    return LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)


@pytest.mark.parametrize(
    ("sizes", "priors"),
    [
        ((30, 12), None),
        ((30, 12), [0.1, 0.9]),
        ((30, 12, 20), None),
        ((30, 1, 20, 9, 9), [0.1, 0.2, 0.3, 0.15, 0.25]),
    ],
)
def test_agrees_with_scikit_learn(sizes, priors):
    X, y = classes(sizes)
    ours = LinearDiscriminantAnalysis(priors=priors).fit(X, y)
    theirs = sklearn.discriminant_analysis.LinearDiscriminantAnalysis(
        priors=priors
    ).fit(X, y)
    # Before 1.9.1, scikit-learn divided the covariance by n − K, and not by n.
    if sklearn_is_before(1, 9, 1):
        ratio, log_priors = len(y) / (len(y) - len(sizes)), np.log(ours.priors_)
        log_priors = np.diff(log_priors) if len(sizes) == 2 else log_priors
        theirs.coef_ *= ratio
        theirs.intercept_ = (
            theirs.intercept_ - log_priors
        ) * ratio + log_priors
    for name in ["coef_", "intercept_", "means_", "priors_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), strict=True)
    for name in ["decision_function", "predict_proba", "predict"]:
        assert_allclose(
            getattr(ours, name)(X), getattr(theirs, name)(X), strict=True
        )


def test_probabilities_follow_bayes_rule():
    X, y = classes()
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])
    pooled = np.cov((X - means[y]).T, bias=True)
    densities = [multivariate_normal(mean, pooled).pdf(X) for mean in means]
    joint = np.transpose(densities) * np.bincount(y)
    assert_allclose(probabilities(X, y), joint / joint.sum(axis=1)[:, None])


@pytest.mark.parametrize(
    "units", [1e-9, 1e99, 1e-99, [1e-12, 1, 1e12]], ids=str
)
def test_units_change_nothing(units):
    X, y = classes()
    assert_allclose(probabilities(X * units, y), probabilities(X, y))


def test_a_large_offset_changes_nothing():
    X, y = classes()
    X = np.round(X * 1024) / 1024  # so that adding the offset is exact
    assert_allclose(probabilities(X + 1.7e9, y), probabilities(X, y), atol=1e-5)


@pytest.mark.parametrize(
    "extra",
    [
        lambda X: np.zeros(len(X)),
        lambda X: np.full(len(X), 0.1),
        lambda X: X[:, 0],
        lambda X: X[:, 0] + 273.15,
        lambda X: 1e9 * X[:, 0] - 3e9 * X[:, 1],
    ],
    ids=["zero", "constant", "repeated", "shifted", "combined"],
)
def test_a_redundant_column_changes_nothing(extra):
    X, y = classes()
    wider = np.column_stack([X, extra(X)])
    assert_allclose(probabilities(wider, y), probabilities(X, y))


def test_a_small_real_difference_between_columns_is_used():
    X, y = classes()
    mixed = np.column_stack([X[:, 0], X[:, 0] + 1e-7 * X[:, 1], X[:, 2]])
    assert_allclose(probabilities(mixed, y), probabilities(X, y), atol=1e-6)


def test_constant_features_leave_the_priors():
    P = probabilities(np.full((4, 2), 0.1), [0, 1, 1, 1])
    assert_allclose(P, [[0.25, 0.75]] * 4)


def test_far_queries_do_not_overflow():
    model = LinearDiscriminantAnalysis().fit([[0], [1], [4], [5]], [0, 0, 1, 1])
    assert model.predict_proba([[-1e6], [1e6]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_a_score_beyond_the_largest_float_is_refused(method):
    model = LinearDiscriminantAnalysis().fit([[0], [1], [4], [5]], [0, 0, 1, 1])
    with pytest.raises(ValueError, match="overflow"):
        getattr(model, method)([[1e308]])


def test_a_direction_in_which_no_class_varies_is_the_best():
    X = np.c_[[0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3]]
    assert_allclose(probabilities(X, X[:, 0]), np.eye(2)[X[:, 0]])


@pytest.mark.parametrize(
    "codes",
    [
        [0, 1, 2],
        [0, 1e-20, 2e-20],
        [0, 1e20, 2e20],
        [0, 1, 1e5],
        1e9 + np.r_[:3],
    ],
    ids=str,
)
@pytest.mark.parametrize("hidden", [False, True])
def test_a_column_that_gives_the_label_away_decides(codes, hidden):
    X, y = classes()
    column = np.take(codes, y) + hidden * np.ptp(codes) * X[:, 0]
    assert_allclose(probabilities(np.c_[X, column], y), np.eye(3)[y])


def test_the_other_columns_settle_what_such_a_column_leaves_open():
    X, y = classes()
    P = probabilities(np.column_stack([X, y == 2]), y)
    assert_allclose(P[:, 2], y == 2)
    two = probabilities(X, y)[y < 2, :2]
    assert_allclose(P[y < 2, :2], two / two.sum(axis=1)[:, None], atol=1e-7)


def test_more_features_than_rows_give_the_limit_of_a_small_ridge():
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    X = rng.normal(size=(40, 60)) + 0.5 * y[:, None]
    X /= X[:20].std(axis=0)
    model = LinearDiscriminantAnalysis().fit(X[:20], y[:20])
    pooled = np.cov((X - model.means_[y])[:20].T, bias=True)
    gap = model.means_[1] - model.means_[0]
    w = np.linalg.solve(pooled + 1e-8 * np.eye(60), gap)
    found = model.coef_[0] / np.linalg.norm(model.coef_)
    assert_allclose(found, w / np.linalg.norm(w), atol=1e-5)
    assert model.score(X[:20], y[:20]) == 1


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0], [1]], [0, 1], "one row only"),
        ([[0], [1]], [0, 0], "two classes"),
        ([[-1e308], [1e308], [0], [1]], [0, 0, 1, 1], "overflows"),
    ],
)
def test_data_that_cannot_be_fitted_is_named(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        LinearDiscriminantAnalysis().fit(X, y)


@pytest.mark.parametrize(
    "priors", [[1], [1, 1], [0, 1], [-1, 2], ["a", "b"], [np.nan, 1]], ids=str
)
def test_impossible_priors_are_named(priors):
    with pytest.raises(ValueError, match="priors must be 2 positive"):
        LinearDiscriminantAnalysis(priors=priors).fit(*classes((5, 5)))
