"""Related rows stay on one side of a split, and the past never sees ahead."""

import numpy as np
import pandas as pd
import pytest
import sklearn.model_selection as theirs
from hypothesis import assume, given
from hypothesis import strategies as st

from primer_lib.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)
from primer_lib.neighbors import KNeighborsClassifier

GROUPS = st.lists(st.integers(0, 11), min_size=2, max_size=50)
FOLDS = st.integers(2, 6)


def listed(splits):
    return [(train.tolist(), held.tolist()) for train, held in splits]


@given(GROUPS, FOLDS)
def test_group_folds_are_scikit_learns(groups, k):
    assume(len(set(groups)) >= k)
    ours = GroupKFold(k).split(groups, groups=groups)
    reference = theirs.GroupKFold(k).split(groups, groups=groups)
    assert listed(ours) == listed(reference)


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
