"""Related rows stay on one side of a split, and the past never sees ahead."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn.model_selection as theirs
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.pipeline import make_pipeline
from sklearn_version import sklearn_is_before

from primer_lib.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    RandomizedSearchCV,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
    learning_curve,
    validation_curve,
)
from primer_lib.neighbors import KNeighborsClassifier
from primer_lib.preprocessing import StandardScaler

GROUPS = st.lists(st.integers(0, 11), min_size=2, max_size=50)
FOLDS = st.integers(2, 6)


def listed(splits):
    return [(train.tolist(), held.tolist()) for train, held in splits]


@given(GROUPS, FOLDS)
def test_group_folds_are_scikit_learns(groups, k):
    assume(len(set(groups)) >= k)
    ours = GroupKFold(k).split(groups, groups=groups)
    reference = theirs.GroupKFold(k).split(groups, groups=groups)
    ours, reference = listed(ours), listed(reference)
    # Before 1.9, scikit-learn placed groups of equal size in no set order.
    if sklearn_is_before(1, 9):
        ours = [len(held) for _, held in ours]
        reference = [len(held) for _, held in reference]
    assert ours == reference


@pytest.mark.parametrize("kind", [GroupKFold, StratifiedGroupKFold])
@given(GROUPS, FOLDS, st.none() | st.integers(0, 99))
def test_each_group_is_validated_once_and_whole(kind, groups, k, seed):
    assume(len(set(groups)) >= k)
    groups, rows = np.array(groups), np.arange(len(groups))
    folds = kind(k, shuffle=seed is not None, random_state=seed)
    splits = listed(folds.split(rows, rows % 3, groups))
    assert len(splits) == k
    assert sorted(row for _, held in splits for row in held) == list(rows)
    for train, held in splits:
        assert held
        assert sorted(train + held) == list(rows)
        assert not set(groups[train]) & set(groups[held])


@pytest.mark.parametrize("kind", [GroupKFold, StratifiedGroupKFold])
def test_the_seed_decides_which_groups_share_a_fold(kind):
    groups = np.arange(40) // 2

    def folds(seed):
        splitter = kind(4, shuffle=True, random_state=seed)
        return listed(splitter.split(groups, groups % 2, groups))

    assert folds(0) == folds(0) != folds(1)
    assert [len(held) for _, held in folds(0)] == [10] * 4


def test_any_label_can_name_a_group():
    g = np.array([2, 0, 1, 1, 3, 0, 2, 2])
    expected = listed(GroupKFold(3).split(g, groups=g))
    days = pd.Series(pd.to_datetime(g, unit="D"), index=[7] * 8)
    table = pd.DataFrame({"site": np.array(["a", "b"])[g // 2], "ward": g % 2})
    forms = [g / 2, g.astype(str), days, days.dt.to_period("D"), days.dt.date]
    for groups in [*forms, table, pd.Categorical(g), g[:, None], list(g)]:
        assert listed(GroupKFold(3).split(g, groups=groups)) == expected


@given(
    st.integers(2, 40),
    FOLDS,
    st.none() | st.integers(1, 12),
    st.none() | st.integers(1, 8),
    st.integers(0, 4),
)
def test_splits_in_time_are_scikit_learns(n, k, most, size, gap):
    options = {"max_train_size": most, "test_size": size, "gap": gap}
    rows, ours = np.arange(n), TimeSeriesSplit(k, **options)
    try:
        expected = listed(theirs.TimeSeriesSplit(k, **options).split(rows))
    except ValueError:
        with pytest.raises(ValueError, match=r"to train on|needs a row"):
            ours.split(rows)
    else:
        assert listed(ours.split(rows)) == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: GroupKFold(2).split([1, 2]), "pass groups"),
        (lambda: GroupKFold(3).split([1] * 3, None, [1, 1, 2]), "from 2 group"),
        (lambda: GroupKFold(2).split([1, 2], None, [1, 2, 3]), "inconsistent"),
        (lambda: GroupKFold(2).split([1, 2], None, [1, np.nan]), "missing"),
        (lambda: GroupKFold(2).split([1, 2], None, ["a", np.nan]), "missing"),
        (lambda: GroupKFold(2).split([1, 2], None, [1, pd.NA]), "missing"),
        (lambda: StratifiedGroupKFold(2).split([1, 2], None, [1, 2]), "labels"),
        (lambda: TimeSeriesSplit(1), "n_splits"),
        (lambda: TimeSeriesSplit(test_size=0.2), "test_size"),
        (lambda: TimeSeriesSplit(max_train_size=0), "max_train_size"),
        (lambda: TimeSeriesSplit(gap=-1), "gap"),
    ],
)
def test_bad_folds_are_refused_at_once(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("kind", [KFold, StratifiedKFold, TimeSeriesSplit])
def test_a_splitter_that_divides_a_group_is_an_error(kind):
    g = np.tile(np.arange(4), 2)
    with pytest.raises(ValueError, match="others of its group"):
        kind(2).split(g, g % 2, g)


def test_default_folds_keep_groups_whole():
    g = np.tile(np.arange(4), 2)
    model = KNeighborsClassifier(1)
    scores = cross_val_score(model, g[:, None], g % 2, groups=g, cv=4)
    assert scores.tolist() == [0] * 4


# The feature is the group, so a scorer and a model can see which they have.
G = np.tile(np.arange(12), 3)
X, y = G[:, None] * 1.0, G % 2


class Witness(KNeighborsClassifier):
    """Counts the groups in each validation fold that it has trained on."""

    leaks: ClassVar[list] = []

    def fit(self, X, y):
        self._seen = X
        return super().fit(X, y)

    def score(self, X, y):
        if len(X) != len(self._seen) or set(X.flat) != set(self._seen.flat):
            self.leaks.append(len(np.intersect1d(X, self._seen)))
        return super().score(X, y)


def search_of(model, **options):
    return GridSearchCV(model, {}, **{"cv": 2} | options)


TAKERS = {
    "cross_val_score": lambda cv: cross_val_score(
        Witness(1), X, y, groups=G, cv=cv
    ),
    "learning_curve": lambda cv: learning_curve(
        Witness(1), X, y, groups=G, cv=cv, train_sizes=[1.0]
    ),
    "validation_curve": lambda cv: validation_curve(
        Witness(1), X, y, groups=G, cv=cv, param_name="p", param_range=[1]
    ),
    "grid": lambda cv: search_of(Witness(1), cv=cv).fit(X, y, groups=G),
    "random": lambda cv: RandomizedSearchCV(
        Witness(1), {}, n_iter=1, cv=cv
    ).fit(X, y, groups=G),
}


@pytest.mark.parametrize("run", TAKERS.values(), ids=TAKERS)
def test_whatever_takes_groups_keeps_them_whole(run):
    Witness.leaks.clear()
    run(3)
    assert Witness.leaks == [0] * 3


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("run", TAKERS.values(), ids=TAKERS)
@pytest.mark.parametrize(
    "cv", [KFold(3), theirs.KFold(3), [(range(13), range(13, 36))]], ids=type
)
def test_whatever_takes_groups_refuses_folds_that_divide_them(run, cv):
    with pytest.raises(ValueError, match="others of its group"):
        run(cv)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("model", "scores"),
    [
        (search_of(Witness(1)), 3),
        (search_of(search_of(Witness(1))), 9),
        (make_pipeline(StandardScaler(), search_of(Witness(1))), 3),
        (theirs.GridSearchCV(Witness(1), {}, cv=GroupKFold(2)), 3),
        (theirs.GridSearchCV(Witness(1), {}, cv=theirs.GroupKFold(2)), 3),
    ],
)
def test_inner_folds_keep_groups_whole(model, scores, routing):
    Witness.leaks.clear()
    with config_context(enable_metadata_routing=routing):
        cross_val_score(model, X, y, groups=G, cv=2)
    assert Witness.leaks == [0] * 2 * scores


@pytest.mark.parametrize("cv", [GroupKFold(2), StratifiedGroupKFold(2)])
def test_scikit_learn_routes_groups_to_our_folds_and_searches(cv):
    Witness.leaks.clear()
    model = make_pipeline(StandardScaler(), search_of(Witness(1)))
    with config_context(enable_metadata_routing=True):
        theirs.cross_val_score(model, X, y, params={"groups": G}, cv=cv)
    assert Witness.leaks == [0] * 6


def test_a_model_that_cannot_route_is_fitted_without_the_groups():
    model = make_pipeline(AdaBoostClassifier(n_estimators=1))
    assert np.isfinite(cross_val_score(model, X, y, groups=G, cv=2)).all()


def test_default_folds_share_out_the_groups_of_a_rare_class():
    rare = G % 3 == 0
    assert any(rare[held].all() for _, held in GroupKFold(3).split(X, groups=G))
    model = KNeighborsClassifier(1)
    scores = cross_val_score(
        model, rare[:, None], rare, groups=G, cv=3, scoring="recall"
    )
    assert scores.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    "scoring", ["precision", "recall", "f1", "average_precision"]
)
def test_a_fold_with_nothing_to_find_does_not_score_zero(scoring):
    rare, model = G < 2, KNeighborsClassifier(1)
    with pytest.warns(UndefinedMetricWarning, match="1 of 3 scores are NaN"):
        scores = cross_val_score(
            model, rare[:, None], rare, groups=G, cv=3, scoring=scoring
        )
    assert np.array_equal(scores, [1, 1, np.nan], equal_nan=True)
