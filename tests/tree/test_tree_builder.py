"""The level-wise builder grows the trees that plain recursion does."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib import _numerics
from primer_lib.tree import _builder, find_leaves
from primer_lib.tree._builder import GrowthRules, grow_trees, sort_features
from tests.tree import plain_tree

EACH_CRITERION = pytest.mark.parametrize("name", plain_tree.IMPURITIES)
SEEDS = st.integers(0, 2**32 - 1)
LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "max_depth": st.integers(1, 5),
        "min_samples_split": st.integers(2, 8),
        "min_samples_leaf": st.integers(1, 4),
        "min_impurity_decrease": st.sampled_from([0.01, 1 / 32, 1 / 8]),
    },
)


@st.composite
def tables(draw):
    """Small whole numbers, so that values and gains often tie."""
    rng = np.random.default_rng(draw(SEEDS))
    n = draw(st.sampled_from([25, 12, 5, 2, 1]))
    X = rng.integers(
        draw(st.sampled_from([4, 2, 1000])), size=(n, draw(st.integers(1, 4)))
    )
    return X.astype(float), rng.integers(draw(st.integers(2, 5)), size=n)


def targets_for(name, y):
    """Return the targets, and the columns whose means a node holds."""
    if name == "squared_error":
        return y.astype(float), y[:, None]
    return y, np.eye(y.max() + 1)[y]


def bootstrap_counts(n, n_trees, seed=0):
    return np.random.default_rng(seed).multinomial(n, [1 / n] * n, n_trees)


def noise(n, d):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, d)), rng.integers(3, size=n)


def assert_identical(tree, other):
    for name, column in vars(tree).items():
        assert_array_equal(column, getattr(other, name), err_msg=name)


@EACH_CRITERION
@settings(max_examples=100)
@given(tables(), LIMITS)
def test_one_tree_equals_the_recursive_tree(name, table, limits):
    X, y = table
    targets, indicators = targets_for(name, y)
    [(tree, leaves)] = grow_trees(
        sort_features(X), targets, GrowthRules(criterion=name, **limits)
    )
    plain = plain_tree.grow(X, y, name, **limits)
    plain_tree.assert_same(tree, plain, indicators, leaves)
    assert_array_equal(find_leaves(tree, X), leaves)


@EACH_CRITERION
@given(tables(), LIMITS, SEEDS)
def test_counts_act_as_repeated_rows(name, table, limits, seed):
    X, y = table
    targets, indicators = targets_for(name, y)
    counts = bootstrap_counts(len(y), 3, seed)
    problem = sort_features(X), targets, GrowthRules(criterion=name, **limits)
    grown = grow_trees(*problem, counts=counts)
    for own, (tree, leaves) in zip(counts, grown, strict=True):
        rows = np.arange(len(y)).repeat(own)
        plain = plain_tree.grow(X, y, name, rows=rows, **limits)
        plain_tree.assert_same(tree, plain, indicators, leaves)
        assert_array_equal(leaves == -1, own == 0)
        assert_identical(tree, next(grow_trees(*problem, counts=own[None]))[0])


@EACH_CRITERION
@given(tables(), SEEDS, st.integers(1, 3))
def test_drawn_features_are_cut_at_their_best(name, table, seed, smallest):
    X, y = table
    rules = GrowthRules(
        criterion=name, max_features=1, min_samples_leaf=smallest
    )
    targets, _ = targets_for(name, y)
    counts = bootstrap_counts(len(y), 2, seed)
    grown = grow_trees(
        sort_features(X), targets, rules, counts=counts, random_state=seed
    )
    limits = {"max_depth": 1, "min_samples_leaf": smallest}
    for own, (tree, _) in zip(counts, grown, strict=True):
        rows_at = {0: np.arange(len(y)).repeat(own)}
        for t, j in enumerate(tree.feature):
            offered = X if j < 0 else X[:, [j]]
            stump = plain_tree.grow(offered, y, name, rows=rows_at[t], **limits)
            if j < 0:  # a leaf only if no feature at all allows a split
                assert "test" not in stump
                continue
            assert stump["test"] == (0, tree.threshold[t])
            rows_at[tree.children_left[t]] = stump["left"]["rows"]
            rows_at[tree.children_right[t]] = stump["right"]["rows"]


def test_each_node_draws_its_own_features_evenly():
    X, y = noise(2000, 4)
    rules = GrowthRules(criterion="gini", max_features=1)
    [(tree, _)] = grow_trees(sort_features(X), y, rules, random_state=0)
    used = tree.feature[tree.feature >= 0]
    assert_allclose(np.bincount(used) / len(used), 1 / 4, atol=0.05)
    assert np.mean(used[1:] == used[:-1]) == pytest.approx(1 / 4, abs=0.05)


def test_the_best_of_k_drawn_features_wins():
    X, _ = noise(50, 5)
    grown = grow_trees(
        sort_features(X),
        (X[:, 3] > 0).astype(int),
        GrowthRules(criterion="gini", max_features=2, max_depth=1),
        counts=np.ones((1000, 50), dtype=int),
        random_state=0,
    )
    share = np.mean([tree.feature[0] == 3 for tree, _ in grown])
    assert share == pytest.approx(2 / 5, abs=0.05)


@EACH_CRITERION
@pytest.mark.parametrize("kind", [np.uint64, object])
@pytest.mark.parametrize("least", [-9, 0.5], ids=["dense", "sparse"])
def test_batching_and_integer_width_change_nothing(
    name, kind, least, monkeypatch
):
    X, y = noise(200, 5)
    targets, _ = targets_for(name, y)
    counts = bootstrap_counts(200, 5)

    def forest():
        features = sort_features(X.round(1).clip(least))
        return list(
            grow_trees(
                features, targets, GrowthRules(criterion=name), counts=counts
            )
        )

    usual = forest()
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", 2 * X.nbytes)
    monkeypatch.setattr(_builder, "CUTS_AT_ONCE", 1)
    monkeypatch.setattr(_builder, "_integer_type", lambda largest: kind)
    for (tree, _), (other, _) in zip(usual, forest(), strict=True):
        assert_identical(tree, other)


@EACH_CRITERION
@given(tables(), LIMITS, SEEDS)
def test_skipping_the_least_values_changes_nothing(name, table, limits, seed):
    X, y = table
    targets, _ = targets_for(name, y)
    rules = GrowthRules(criterion=name, max_features=0.5, **limits)
    options = {"counts": bootstrap_counts(len(y), 3, seed), "random_state": 0}
    dense, sparse = (
        grow_trees(
            sort_features(X)._replace(is_sparse=x), targets, rules, **options
        )
        for x in (False, True)
    )
    for (tree, _), (other, _) in zip(dense, sparse, strict=True):
        assert_identical(tree, other)


@pytest.mark.parametrize("name", ["gini", "entropy"])
def test_more_classes_than_a_byte_can_number(name):
    X, _ = noise(40, 2)
    y = np.random.default_rng(1).choice([0, 1, 255, 256, 257, 300], size=40)
    [(tree, leaves)] = grow_trees(
        sort_features(X), y, GrowthRules(criterion=name)
    )
    plain = plain_tree.grow(X, y, name)
    plain_tree.assert_same(tree, plain, targets_for(name, y)[1], leaves)


@pytest.mark.parametrize("n", [255, 256, 257, 65_535, 65_536])
def test_ranks_fill_their_type_without_wrapping(n):
    x = np.random.default_rng(0).permutation(n)
    features = sort_features(x[:, None].astype(float))
    assert_array_equal(features.ranks[0], x)
    assert (features.most_values, features.has_ties) == (n, False)


def test_a_stump_takes_less_memory_than_twice_its_input():
    X, y = noise(8_000, 1_000)
    tracemalloc.start()
    rules = GrowthRules(criterion="gini", max_depth=1)
    next(grow_trees(sort_features(X), y, rules))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * X.nbytes


def test_a_level_may_hold_more_nodes_than_a_byte_can_number():
    x = np.random.default_rng(0).permutation(1024).astype(float)
    features = sort_features(x[:, None])
    [(tree, leaves)] = grow_trees(features, x, GrowthRules())
    assert (tree.max_depth, tree.n_leaves) == (10, 1024)
    assert_array_equal(tree.value[leaves, 0, 0], x)
