import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.model_selection as theirs
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from primer_lib.model_selection import (
    KFold,
    StratifiedKFold,
    fold_numbers,
    stratified_fold_numbers,
    train_test_split,
)

SEEDS = st.none() | st.integers(0, 99)
RARE_CLASS = pytest.mark.filterwarnings("ignore:The (smallest|least pop)")


@st.composite
def rows_and_folds(draw):
    n = draw(st.integers(2, 80))
    return n, draw(st.integers(2, n))


@st.composite
def labels_and_folds(draw):
    counts = draw(st.lists(st.integers(2, 15), min_size=1, max_size=5))
    y = draw(st.permutations(np.repeat(range(len(counts)), counts).tolist()))
    return np.array(y), draw(st.integers(2, max(counts)))


def listed(splits):
    return [(train.tolist(), held.tolist()) for train, held in splits]


def assert_even_partition(splits, n, k):
    assert len(splits) == k
    assert sorted(row for _, held in splits for row in held) == list(range(n))
    assert all(sorted(train + held) == list(range(n)) for train, held in splits)
    assert np.ptp([len(held) for _, held in splits]) <= 1


@given(rows_and_folds(), SEEDS)
def test_every_row_is_validated_exactly_once(sizes, seed):
    n, k = sizes
    folds = KFold(k, shuffle=seed is not None, random_state=seed)
    assert_even_partition(listed(folds.split(np.zeros(n))), n, k)


@RARE_CLASS
@given(labels_and_folds(), SEEDS)
def test_stratified_folds_share_rows_and_classes_evenly(case, seed):
    y, k = case
    folds = StratifiedKFold(k, shuffle=seed is not None, random_state=seed)
    splits = listed(folds.split(y, y))
    assert_even_partition(splits, len(y), k)
    counts = [np.bincount(y[held], minlength=5) for _, held in splits]
    assert np.ptp(counts, axis=0).max() <= 1


@RARE_CLASS
@given(labels_and_folds())
def test_unshuffled_folds_are_scikit_learns(case):
    y, k = case
    for ours in (KFold(k), StratifiedKFold(k)):
        reference = getattr(theirs, type(ours).__name__)(k)
        assert listed(ours.split(y, y)) == listed(reference.split(y, y))


def test_the_remainder_is_not_dropped():
    assert np.bincount(fold_numbers(19, 10)).tolist() == [2] * 9 + [1]


def test_remainders_do_not_pile_up():
    y = np.repeat(["a", "b", "c"], 4)
    assert [len(held) for _, held in StratifiedKFold(3).split(y, y)] == [4] * 3
    assert np.bincount(stratified_fold_numbers(y, 3)).tolist() == [4] * 3


@pytest.mark.parametrize("kind", [KFold, StratifiedKFold])
def test_the_seed_decides_the_shuffle(kind):
    y = np.arange(30) % 2
    first, second = (kind(3, shuffle=True, random_state=s) for s in (0, 1))
    assert listed(first.split(y, y)) == listed(first.split(y, y))
    assert listed(first.split(y, y)) != listed(second.split(y, y))


def test_the_form_of_the_labels_does_not_matter():
    y = np.array([1, 0, 0, 1, 1, 0, 0, 0, 1])
    names = np.array(["yes", "no"])[y]
    expected = listed(StratifiedKFold(3).split(y, y))
    series = pd.Series(names, index=[7] * 9)
    forms = y[:, None], y == 1, list(names), series, series.astype("category")
    for labels in forms:
        assert listed(StratifiedKFold(3).split(y, labels)) == expected


def test_a_rare_class_is_reported():
    y = [0, 0, 0, 1]
    with pytest.warns(UserWarning, match="only 1 row"):
        StratifiedKFold(2).split(y, y)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: KFold(1), "n_splits"),
        (lambda: KFold(2.5), "n_splits"),
        (lambda: KFold(shuffle="False"), "shuffle"),
        (lambda: KFold(random_state=0), "unless shuffle"),
        (lambda: KFold(3).split([1, 2]), "3 folds from 2"),
        (lambda: KFold(2).split([]), "0 sample"),
        (lambda: KFold(2).split([1, 2, 3], [1, 2]), "inconsistent"),
        (lambda: StratifiedKFold(2).split([1, 2]), "needs labels"),
        (lambda: StratifiedKFold(2).split([1, 2], [0.5, 1]), "not a label"),
        (lambda: StratifiedKFold(2).split([1, 2], [np.nan, 1]), "NaN"),
        (lambda: StratifiedKFold(2).split([1, 2], [0, 1]), "every class"),
    ],
)
def test_bad_folds_are_refused_at_once(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(
    "sizes",
    [
        {},
        {"test_size": 0.3},
        {"test_size": 4},
        {"train_size": 0.6},
        {"train_size": 5, "test_size": 0.2},
    ],
    ids=str,
)
def test_unshuffled_parts_are_scikit_learns(sizes):
    rows = list(range(23))
    expected = theirs.train_test_split(rows, shuffle=False, **sizes)
    assert train_test_split(rows, shuffle=False, **sizes) == expected


def test_rounding_error_moves_no_row():
    assert len(train_test_split(range(100), test_size=0.07)[1]) == 7
    assert len(train_test_split(range(100), train_size=0.29)[0]) == 29


@given(labels_and_folds(), st.data())
def test_each_class_gets_its_share_of_the_test_rows(case, data):
    y, _ = case
    n, counts = len(y), np.bincount(y)
    size = data.draw(st.integers(len(counts), n - len(counts)))
    train, test = train_test_split(
        np.arange(n), test_size=size, stratify=y, random_state=0
    )
    assert sorted([*train, *test]) == list(range(n))
    assert len(test) == size
    found = np.bincount(y[test], minlength=len(counts))
    assert np.abs(found - counts * size / n).max() < 1


def test_stratifying_can_leave_rows_out():
    y = np.repeat([0, 1], [80, 20])
    train, test = train_test_split(
        np.arange(100), train_size=20, test_size=10, stratify=y, random_state=0
    )
    assert not set(train) & set(test)
    assert np.bincount(y[train]).tolist() == [16, 4]
    assert np.bincount(y[test]).tolist() == [8, 2]


@pytest.mark.parametrize("stratify", [None, [0, 1] * 6])
def test_every_kind_of_table_is_split_alike(stratify):
    x = np.arange(12)
    frame = pd.DataFrame({"x": x, "text": "a"}, index=x[::-1] // 2)
    sparse = scipy.sparse.coo_array(x[:, None])
    parts = train_test_split(
        x, list(x), frame, frame["x"], sparse, random_state=0, stratify=stratify
    )
    for rows, as_list, table, series, matrix in (parts[::2], parts[1::2]):
        assert as_list == list(rows)
        pd.testing.assert_frame_equal(table, frame.iloc[rows])
        pd.testing.assert_series_equal(series, table["x"])
        assert_array_equal(matrix.toarray()[:, 0], rows)
    assert parts[0].tolist() != sorted(parts[0])
    parts[0][:] = -1
    assert_array_equal(x, np.arange(12))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"test_size": 1.0}, "test_size"),
        ({"test_size": True}, "test_size"),
        ({"test_size": np.nan}, "test_size"),
        ({"train_size": 0}, "train_size"),
        ({"test_size": 8}, "each part needs a row"),
        ({"test_size": 0.6, "train_size": 0.6}, "cannot share"),
        ({"stratify": [0, 1]}, "inconsistent"),
        ({"stratify": [0] * 7 + [1]}, "smallest has 1"),
        ({"stratify": [0, 1] * 4, "test_size": 1}, "parts have 7 and 1"),
        ({"stratify": [0, 1] * 4, "shuffle": False}, "needs shuffle"),
        ({"stratify": np.linspace(0, 1, 8)}, "continuous"),
    ],
    ids=str,
)
def test_a_bad_split_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        train_test_split(np.arange(8), **options)


HALVES = np.arange(100) >= 50
BINS = pd.qcut(np.linspace(-1.7, 1.7, 100), 2)
DAYS = pd.Series(pd.to_datetime(HALVES * 1, unit="D", utc=True))


@pytest.mark.parametrize(
    "labels",
    [
        BINS,
        pd.Series(BINS),
        list(BINS),
        HALVES + 0.5,
        pd.array(HALVES, dtype="boolean"),
        pd.Series(HALVES, dtype="Int64"),
        pd.Series(HALVES * 1, dtype=object),
        pd.Series(HALVES).astype("string"),
        HALVES.astype("S"),
        DAYS,
        DAYS.dt.date,
        pd.Series([(half, "a") for half in HALVES]),
        np.c_[HALVES, ~HALVES],
        pd.DataFrame({"bin": BINS, "text": "a"}),
    ],
)
def test_any_label_can_stratify(labels):
    _, test = train_test_split(HALVES, test_size=20, stratify=labels)
    assert test.sum() == 10
    expected = listed(StratifiedKFold(5).split(HALVES, HALVES))
    assert listed(StratifiedKFold(5).split(HALVES, labels)) == expected


def test_columns_stratify_by_their_combinations():
    table = np.c_[np.arange(60) % 2, np.arange(60) % 3]
    _, test = train_test_split(table, test_size=12, stratify=table)
    assert np.unique(test, axis=0, return_counts=True)[1].tolist() == [2] * 6


@pytest.mark.parametrize("labels", [BINS, DAYS, pd.array(HALVES), BINS.codes])
def test_a_missing_label_cannot_stratify(labels):
    with pytest.raises(ValueError, match="stratify has a missing value"):
        train_test_split(HALVES, stratify=pd.Series(labels).shift())


def test_thousands_of_classes_each_get_their_share():
    y = np.random.default_rng(0).permutation(12_000) // 4
    _, test = train_test_split(y, stratify=y, random_state=0)
    assert_array_equal(np.sort(test), np.arange(3_000))
    cells = 4 * y + stratified_fold_numbers(y, 4)
    assert_array_equal(np.sort(cells), np.arange(12_000))
