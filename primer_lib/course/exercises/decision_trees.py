"""The exercises of the chapter on decision trees."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    NUMPY_ALONE,
    count,
    does_the_work,
    grouping,
    measurements,
    pick,
    whole_numbers,
)

Split = tuple[int, float]


def shares(y: Integers) -> Floats:
    return np.unique(y, return_counts=True)[1] / len(y)


def bits(y: Integers) -> float:
    return float(-shares(y) @ np.log2(shares(y)))


def gini_of(y: Integers) -> float:
    return float(1 - shares(y) @ shares(y))


def impurity_after(
    groups: np.ndarray, y: Integers, impurity: Callable = bits
) -> float:
    """Return the mean impurity of the groups, weighted by their sizes."""
    return shares(groups) @ [
        impurity(y[groups == g]) for g in np.unique(groups)
    ]


def information_gain(groups: Integers, y: Integers) -> float:
    return bits(y) - impurity_after(groups, y)


def entropies(groups: Integers, y: Integers) -> list[float]:
    return [bits(y[groups == g]) for g in np.unique(groups)]


def variance_gains(x: Floats, y: Floats) -> Floats:
    return gains_in_order(y[np.argsort(x)])


def gains_in_order(y: Floats) -> Floats:
    n = len(y)
    after = [i * y[:i].var() + (n - i) * y[i:].var() for i in range(1, n)]
    return y.var() - np.array(after) / n


def squared_gaps(x: Floats, y: Floats) -> Floats:
    y = y[np.argsort(x)]
    gaps = [y[:i].mean() - y[i:].mean() for i in range(1, len(y))]
    return np.square(gaps)


def least_cost(
    left: list[int], right: list[int], R: list[float], alpha: float
) -> float:
    return node_costs(left, right, R, alpha)[0]


def node_costs(
    left: list[int],
    right: list[int],
    R: list[float],
    alpha: float,
    choose: Callable = min,
) -> list[float]:
    cost = [r + alpha for r in R]
    for t in reversed(range(len(R))):
        if left[t] != -1:
            cost[t] = choose(cost[t], cost[left[t]] + cost[right[t]])
    return cost


def choosing(choose: Callable) -> Callable:
    def cost(
        left: list[int], right: list[int], R: list[float], alpha: float
    ) -> float:
        return node_costs(left, right, R, alpha, choose)[0]

    return cost


def free_leaves(
    left: list[int], right: list[int], R: list[float], alpha: float
) -> float:
    return least_cost(left, right, R, 0)


def free_cuts(
    left: list[int], right: list[int], R: list[float], alpha: float
) -> float:
    """Return the least cost if only the full tree's leaves are charged."""
    charged = np.add(R, alpha * np.equal(left, -1))
    return least_cost(left, right, charged.tolist(), 0)


def stop_early(
    left: list[int], right: list[int], R: list[float], alpha: float, t: int = 0
) -> float:
    """Return the cost if each split must pay for itself at once."""
    if left[t] == -1 or R[t] - R[left[t]] - R[right[t]] <= alpha:
        return R[t] + alpha
    return sum(
        stop_early(left, right, R, alpha, c) for c in (left[t], right[t])
    )


def one_level(
    left: list[int], right: list[int], R: list[float], alpha: float
) -> float:
    below = np.inf if left[0] == -1 else R[left[0]] + R[right[0]] + 2 * alpha
    return min(R[0] + alpha, below)


def choose_split(X: Floats, y: Integers) -> Split | None:
    return min(scored := candidates(X, y), key=scored.__getitem__, default=None)


def candidates(X: Floats, y: Integers) -> dict[Split, float]:
    """Return the impurity that each split leaves, in the order of search."""
    scored = {}
    for j, x in enumerate(X.T):
        values = np.unique(x)
        for s in (values[:-1] + values[1:]) / 2:
            scored[j, s] = impurity_after(x <= s, y, gini_of)
    return scored


def worst_split(X: Floats, y: Integers) -> Split | None:
    return max(scored := candidates(X, y), key=scored.__getitem__, default=None)


def last_split(X: Floats, y: Integers) -> Split | None:
    return next(reversed(candidates(X, y)), None)


def with_no_empty_case(choose: Callable) -> Callable:
    def search(X: Floats, y: Integers) -> Split:
        split = choose(X, y)
        if split is None:
            raise UnboundLocalError("No threshold was tried.")
        return split

    return search


def only_if_it_gains(X: Floats, y: Integers) -> Split | None:
    split = choose_split(X, y)
    if split is None or candidates(X, y)[split] >= gini_of(y):
        return None
    return split


def arrays(*lists: list) -> tuple:
    return tuple(map(np.array, lists))


STUMP = [1, -1, -1], [2, -1, -1], [0.5, 0.1, 0.2]
# As for XOR: the first split gains nothing, and the next two gain all.
TWO_LEVELS = (
    [1, 3, 5, -1, -1, -1, -1],
    [2, 4, 6, -1, -1, -1, -1],
    [0.5, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0],
)
LOPSIDED = (
    [1, -1, 3, 5, -1, -1, -1],
    [2, -1, 4, 6, -1, -1, -1],
    [0.64, 0.05, 0.3, 0.09, 0.02, 0.03, 0.04],
)
STILL_LAST = (
    "This is still the last candidate tried. Return the one that you kept."
)
STILL_WORST = (
    "This is the split that leaves the most impurity. Maximise the gain, or "
    "minimise what is left."
)


def random_groups(rng: Generator) -> tuple:
    n = count(rng, 2, 30)
    groups = rng.choice(rng.permutation(12)[: count(rng, 1, 7)], size=n)
    return groups, rng.choice(rng.permutation(9)[: count(rng, 2, 5)], size=n)


def random_feature(rng: Generator) -> tuple:
    n = count(rng, 2, 25)
    return (rng.permutation(60)[:n] - 30) / 4, measurements(rng, n)


def random_tree(rng: Generator) -> tuple:
    """Split random leaves, each time into two with no more R between them."""
    left, right, R = [-1], [-1], [pick(rng, 0.5, 1.0, 40.0)]
    for _ in range(count(rng, 1, 12)):
        leaves = [t for t in range(len(R)) if left[t] == -1]
        t = pick(rng, leaves[-1], pick(rng, *leaves))
        left[t], right[t] = (len(R) + rng.permutation(2)).tolist()
        share, kept = pick(rng, 0.2, 0.5, 0.7), pick(rng, 0.5, 0.9, 1)
        R += [R[t] * kept * share, R[t] * kept * (1 - share)]
        left, right = [*left, -1, -1], [*right, -1, -1]
    return left, right, R, R[0] * pick(rng, 0, 0.001, 0.01, 0.03, 0.1, 0.3)


def random_node(rng: Generator) -> tuple | None:
    n, d = count(rng, 4, 16), count(rng, 1, 3)
    X = whole_numbers(rng, n, d, reach=pick(rng, 2, 3)) / pick(rng, 1, 4)
    X[:, rng.random(d) < 0.15] = 2
    y = grouping(rng, n, count(rng, 2, 4))
    best = sorted(candidates(X, y).values())[:2]
    is_tied = len(best) == 2 and best[1] - best[0] < 1e-9
    return None if is_tied else (X, y)


EXERCISES = [
    Exercise(
        "information_gain",
        information_gain,
        cases=[
            arrays([0, 0, 1, 1], [0, 0, 1, 1]),
            arrays([0, 0, 0, 1], [0, 0, 1, 1]),
            arrays([0, 1, 2, 0, 1, 1], [0, 1, 2, 1, 1, 0]),
            arrays([7, 3, 3, 9, 7, 7, 3, 7], [5, 2, 2, 5, 8, 5, 8, 2]),
        ],
        random_case=random_groups,
        mistakes={
            "This is in natural units. Use np.log2 to get bits.": (
                lambda groups, y: information_gain(groups, y) * np.log(2)
            ),
            "This is the entropy that remains. Subtract it from the entropy "
            "of all the rows.": impurity_after,
            "The sign is flipped. Entropy is minus the sum of p log p, and "
            "the gain is the parent's entropy minus the children's.": (
                lambda groups, y: -information_gain(groups, y)
            ),
            "The children count equally. Weight each by its share of the "
            "rows.": lambda groups, y: bits(y) - np.mean(entropies(groups, y)),
            "The children's entropies are added up. Weight each by its share "
            "of the rows.": (
                lambda groups, y: bits(y) - sum(entropies(groups, y))
            ),
            "A class that is absent from a child gives 0 times log 0, which "
            "is NaN. Sum over the classes that are present.": (
                lambda groups, y: np.nan
            ),
            "This is the gain in Gini impurity, not in entropy.": (
                lambda groups, y: (
                    gini_of(y) - impurity_after(groups, y, gini_of)
                )
            ),
        },
        ban=NUMPY_ALONE,
    ),
    Exercise(
        "variance_gains",
        variance_gains,
        cases=[
            arrays([0.0, 1], [1.0, 5]),
            arrays([3.0, 1, 2], [2.0, 7, 1]),
            arrays([0.5, 4, -1, 2, 3], [3.0, 9, 4, 1, 8]),
        ],
        random_case=random_feature,
        mistakes={
            "The rows are not sorted. Put y in the order of x first.": (
                lambda x, y: gains_in_order(y)
            ),
            "The targets are sorted by their own size. Put them in the order "
            "of x, with np.argsort.": lambda x, y: gains_in_order(np.sort(y)),
            "The squared gap between the means needs its factor, the product "
            "of the two sides' shares of the rows.": squared_gaps,
            "These are n times too large. The factor is n_L n_R / n².": (
                lambda x, y: len(y) * variance_gains(x, y)
            ),
            "These are the variances that remain, not the gains.": (
                lambda x, y: y.var() - variance_gains(x, y)
            ),
        },
    ),
    Exercise(
        "least_cost",
        least_cost,
        cases=[
            ([-1], [-1], [0.5], 0.1),
            (*STUMP, 0.1),
            (*STUMP, 0.3),
            (*TWO_LEVELS, 0.1),
            (*TWO_LEVELS, 0.2),
            (*LOPSIDED, 0.01),
            (*LOPSIDED, 0.05),
        ],
        random_case=random_tree,
        mistakes={
            "Nothing is pruned. At each node, take the cheaper of the leaf "
            "and the two branches.": choosing(lambda leaf, branches: branches),
            "The dearer option is taken at each node. Take the cheaper.": (
                choosing(max)
            ),
            "Each split is judged by its own gain, as in pre-pruning. Compare "
            "the leaf with the best that its whole branch can do.": stop_early,
            "The root is settled before its children are. Find each child's "
            "least cost first.": one_level,
            "A node that is cut becomes a leaf, so it costs alpha too.": (
                free_cuts
            ),
            "The leaves are not charged for. Each costs R plus alpha.": (
                free_leaves
            ),
        },
    ),
    Exercise(
        "choose_split",
        choose_split,
        cases=[
            arrays([[1.0], [2], [3]], [0, 1, 1]),
            arrays([[2.0], [2], [2]], [0, 1, 1]),
            arrays([[1.0], [1], [2], [2]], [0, 1, 0, 1]),
            arrays([[1.0], [2], [3], [4], [5]], [0, 0, 1, 1, 1]),
            arrays([[1.0, 4], [2, 1], [4, 3], [7, 9], [8, 2]], [0, 0, 0, 1, 1]),
            arrays([[7.0, 1], [7, 2], [7, 3], [7, 4]], [0, 0, 1, 1]),
        ],
        random_case=random_node,
        planted_bug=with_no_empty_case(last_split),
        mistakes={
            STILL_LAST: last_split,
            STILL_WORST: worst_split,
            f"{STILL_WORST} And some nodes have no split at all.": (
                with_no_empty_case(worst_split)
            ),
            "The choice is right when there is one. If every feature is "
            "constant, no threshold is tried: return None.": (
                with_no_empty_case(choose_split)
            ),
            "A split that gains nothing is still a valid split, and may open "
            "the way to good ones. Return None only if there is no "
            "candidate.": only_if_it_gains,
        },
        ban=does_the_work("DecisionTreeClassifier"),
    ),
]
