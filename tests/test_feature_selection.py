import numpy as np
import pandas as pd
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import feature_selection as reference

from primer_lib.feature_selection import (
    SelectKBest,
    _f_tail,
    f_classif,
    f_regression,
)

SCORERS = pytest.mark.parametrize("scorer", [f_classif, f_regression])


def table(seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(23) % (2 + seed % 3))
    return rng.normal(size=(23, 6)) + np.outer(y, rng.normal(size=6)), y


@SCORERS
@pytest.mark.parametrize("seed", range(6))
def test_scores_and_choice_are_scikit_learns(scorer, seed):
    X, y = table(seed)
    ours = SelectKBest(scorer, k=3).fit(X, y)
    theirs = reference.SelectKBest(getattr(reference, scorer.__name__), k=3)
    assert_array_equal(ours.transform(X), theirs.fit_transform(X, y))
    assert_allclose(ours.scores_, theirs.scores_)
    assert_allclose(ours.pvalues_, theirs.pvalues_)
    assert_array_equal(ours.get_support(), theirs.get_support())
    assert_array_equal(ours.get_support(True), theirs.get_support(True))


@SCORERS
@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e99, 0), (1, 1e9)])
def test_units_and_offset_do_not_matter(scorer, unit, offset):
    X, y = table()
    X = np.round(X * 64) / 64  # so that adding the offset loses nothing
    assert_allclose(scorer(X * unit + offset, y), scorer(X, y))


@SCORERS
def test_a_constant_scores_nothing_and_a_copy_of_the_target_wins(scorer):
    X, y = table()
    X[:, 0], X[:, 1] = 0.1, y
    X[0, 0] = 0.3 - 0.2  # 0.1, but for rounding
    F, p = scorer(X, y)
    assert (F[0], p[0]) == (0, 1)
    assert F.argmax() == 1
    assert p[1] < 1e-100


def test_a_nearly_perfect_correlation_keeps_its_digits():
    y, across = np.array([[-1.0, -1, 1, 1], [-1, 1, -1, 1]])
    sizes = 2.0 ** np.array([-30, -1, 0, 1])
    F, _ = f_regression(y[:, None] + np.outer(across, sizes), y)
    assert_allclose(F, 2 / sizes**2, rtol=1e-6)


def test_a_constant_target_favours_no_feature():
    X, _ = table()
    assert not f_regression(X, np.full(len(X), 0.1))[0].any()


def test_names_and_text_labels_pass_through():
    X = pd.DataFrame({"noise": [1, 2, 2, 1], "signal": [0, 1, 8, 9]})
    selector = SelectKBest(k=1).fit(X, ["no", "no", "yes", "yes"])
    assert selector.get_feature_names_out().tolist() == ["signal"]


def test_a_function_may_give_scores_alone_and_later_columns_win_ties():
    selector = SelectKBest(lambda X, y: [5, 1, 1, 1, 0, 0], k=2).fit(*table())
    assert selector.get_support(indices=True).tolist() == [0, 3]
    assert selector.pvalues_ is None


def test_asking_for_too_many_warns_and_keeps_all():
    X, y = table()
    with pytest.warns(UserWarning, match="only 6 features"):
        assert_array_equal(SelectKBest(k=7).fit_transform(X, y), X)


@pytest.mark.parametrize("scores", [[1, 2], [1, 2, 3, 4, 5, np.nan]])
def test_unusable_scores_are_refused(scores):
    with pytest.raises(ValueError, match="score_func must give"):
        SelectKBest(lambda X, y: scores, k=1).fit(*table())


@pytest.mark.parametrize(
    ("y", "cause"),
    [([1, 1, 1], "1 class"), ([1, 2, 3], "3 class"), ([0.5, 1, 2], "continu")],
)
def test_labels_that_cannot_be_compared_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        f_classif([[0], [1], [2]], y)


@pytest.mark.parametrize("m", [1, 2, 9, 1_000])
@pytest.mark.parametrize("n", [1, 5, 100, 10**4, 10**7])
def test_the_tail_of_the_f_distribution_is_scipys(m, n):
    F = np.array([0, *np.geomspace(1e-6, 1e6, 200), np.inf])
    expected = scipy.special.fdtrc(m, n, F)
    assert_allclose(_f_tail(m, n, F), expected, rtol=1e-6, atol=1e-250)
