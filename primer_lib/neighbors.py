"""Predict from the training rows that lie nearest to a query.

Two rules settle ties, so that the same input always gets the same answer:

- Of two rows at the same distance, the earlier in X counts as nearer.
- Of two classes with the same vote, the earlier in sorted order wins.

Distances are the same when `minkowski_distance` returns the same float.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from importlib.util import find_spec
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Classifier, Estimator, Regressor
from primer_lib._numerics import row_chunks
from primer_lib._typing import ArrayLike, Floats, Integers, Labels
from primer_lib._validation import check_parameters, checked, parameter

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "fast_nearest_neighbors",
    "inverse_distance_weights",
    "minkowski_distance",
    "nearest_neighbors",
    "vote_shares",
    "weighted_mean",
]

# A sum of powers below this may have lost digits to underflow.
_SMALLEST_SAFE_SUM = 1e-290
# More groups give a shorter shortlist, but take longer to choose among.
_FEWEST_GROUPS = 127
_ROWS_FOR_CENTRE = 200
# Building a tree takes as long as searching for this many without one.
_FEW_QUERIES = 50
# SciPy's distances differ from ours by much less than this factor.
_NEARLY_TIED = 1 + 1e-9
# Shortlists, as the query and the row of each pair, in order of both.
_Pairs = Iterator[tuple[Integers, Integers]]
_SEARCH = {"X": "n d", "queries": "m d", "k": "1, 2, ...", "p": "[1, inf]"}


def _require_same_features(a: Floats, b: Floats, **_: Any) -> None:
    if a.ndim == 0 or a.shape[-1:] != b.shape[-1:]:
        raise ValueError(
            "a and b must have the same number of features along their last "
            f"axis; got shapes {a.shape} and {b.shape}."
        )


def _require_enough_rows(X: Floats, k: int, **_: Any) -> None:
    if k > len(X):
        raise ValueError(
            f"n_neighbors is k = {k}, more than the number of training rows "
            f"(n_samples = {len(X)})."
        )


def _require_votes(classes: Floats, weights: Floats, n_classes: int) -> None:
    _require_weights(weights)
    valid.require_class_numbers("classes", classes, n_classes)


def _require_weights(weights: Floats, **_: Any) -> None:
    if not valid.not_negative("weights", weights).any(axis=1).all():
        raise ValueError("A query's weights must not all be zero.")


@checked(_require_same_features, a="...", b="...", p="[1, inf]")
def minkowski_distance(a: Floats, b: Floats, p: float = 2) -> Floats:
    """Return `(Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p)`, or the largest gap if p is infinite.

    The features run along the last axis of a and b. The other axes
    broadcast, so shapes (d,) and (n, d) give n distances.
    """
    gaps = np.abs(a - b)
    return gaps.max(axis=-1) if p == np.inf else _root_of_powers(gaps, p)


@checked(_require_enough_rows, **_SEARCH)
def nearest_neighbors(
    X: Floats, queries: Floats, k: int, p: float = 2
) -> tuple[Floats, Integers]:
    """Find the k rows of X, shape (n, d), nearest to each of m queries.

    The estimators run its fast twin, `fast_nearest_neighbors`, which a test
    holds to the same answers.

    Returns:
        The distances and the row numbers, each of shape (m, k), nearest
        first. Of two rows at the same distance, the earlier comes first.
    """
    distances = np.empty((len(queries), k))
    rows = np.empty((len(queries), k), dtype=np.intp)
    for i, query in enumerate(queries):
        to_every_row = minkowski_distance(query, X, p)
        # A stable sort leaves equal values in the order that it found them.
        rows[i] = np.argsort(to_every_row, kind="stable")[:k]
        distances[i] = to_every_row[rows[i]]
    return distances, rows


@checked(_require_votes, classes="m k", weights="m k", n_classes="1, 2, ...")
def vote_shares(classes: Integers, weights: Floats, n_classes: int) -> Floats:
    """Return each class's share of the weight, shape (m, `n_classes`).

    `classes` holds each neighbour's class as a number from 0 to
    `n_classes` − 1. It has shape (m, k), as `weights` has.
    """
    m, k = classes.shape
    votes = np.zeros((m, n_classes))
    for i in range(k):
        votes[np.arange(m), classes[:, i].astype(int)] += weights[:, i]
    return votes / votes.sum(axis=1, keepdims=True)


@checked(
    lambda distances: valid.not_negative("distances", distances),
    distances="m k",
)
def inverse_distance_weights(distances: Floats) -> Floats:
    """Return weights in proportion to 1 / distance, shape (m, k).

    The nearest neighbour gets weight 1, so no weight can overflow. If any
    neighbours are at distance 0, they get 1 each and the others get 0.
    """
    nearest = distances.min(axis=1, keepdims=True)
    weights = np.ones_like(distances)
    np.divide(nearest, distances, out=weights, where=distances > nearest)
    return weights


@checked(_require_weights, targets="m k", weights="m k")
def weighted_mean(targets: Floats, weights: Floats) -> Floats:
    """Return Σᵢ vᵢyᵢ / Σᵢ vᵢ for targets y and weights v of shape (m, k)."""
    return np.sum(weights * targets, axis=1) / np.sum(weights, axis=1)


@dataclass(eq=False, repr=False)
class _KNeighbors(Estimator):
    """What both estimators do: keep the rows, search them, weigh the finds."""

    n_neighbors: int = parameter(5, "1, 2, ...")
    _: KW_ONLY
    weights: str = parameter("uniform", ["uniform", "distance"])
    p: float = parameter(2, "[1, inf]")

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[Floats, Integers] | Integers:
        """Find the training rows nearest to each row of X.

        Args:
            X: The queries, shape (m, d). With None, each training row is a
                query, and is not counted among its own neighbours.
            n_neighbors: How many to find, if not the estimator's own number.
            return_distance: Whether to return the distances too.

        Returns:
            The distances and the row numbers, or the row numbers alone. Each
            has shape (m, k), nearest first. Of two rows at the same
            distance, the earlier comes first.
        """
        valid.flag("return_distance", return_distance)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        distances, rows = self._search(X, k)
        return (distances, rows) if return_distance else rows

    def _keep_rows(self, X: Floats) -> None:
        _require_enough_rows(X, self.n_neighbors)
        self._X = X.copy()
        self.n_samples_fit_ = len(X)

    def _search(self, X: ArrayLike | None, k: int) -> tuple[Floats, Integers]:
        self._require_fit()
        # `set_params` takes effect without a new fit, so check again.
        check_parameters(self)
        k = valid.integer("n_neighbors", k)
        if X is None:
            return self._search_other_rows(k)
        _require_enough_rows(self._X, k)
        return fast_nearest_neighbors(self._X, self._query_rows(X), k, self.p)

    def _search_other_rows(self, k: int) -> tuple[Floats, Integers]:
        """Find each training row's neighbours, leaving the row itself out."""
        n = self.n_samples_fit_
        if k >= n:
            raise ValueError(
                f"n_neighbors = {k} is more than the {n - 1} other rows that "
                "a training row has."
            )
        distances, rows = fast_nearest_neighbors(
            self._X, self._X, k + 1, self.p
        )
        keep = rows != np.arange(n)[:, None]
        # Earlier copies of a row can crowd it off its own list.
        keep[keep.all(axis=1), -1] = False
        return distances[keep].reshape(n, k), rows[keep].reshape(n, k)

    def _weighted_neighbors(
        self, X: ArrayLike | None
    ) -> tuple[Integers, Floats]:
        """Return the neighbours' row numbers and weights, each (m, k)."""
        distances, rows = self._search(X, self.n_neighbors)
        if self.weights == "distance":
            return rows, inverse_distance_weights(distances)
        return rows, np.ones_like(distances)


class KNeighborsClassifier(_KNeighbors, Classifier):
    """Predict the class that wins a vote of the k nearest training rows.

    Of two rows at the same distance, the earlier in the training data counts
    as nearer. Of two classes with the same vote, the earlier in `classes_`
    wins. Passing None for the queries predicts each training row from the
    other rows.

    Args:
        n_neighbors: k, the number of rows that vote.
        weights: "uniform" for equal votes, or "distance" for votes in
            proportion to 1 / distance. With "distance", if any neighbours
            are at distance 0, they alone vote.
        p: The power of the Minkowski distance, at least 1: 1 is Manhattan,
            2 is Euclidean and `np.inf` is the largest gap in any feature.

    Attributes:
        classes_: The labels, sorted.
        n_samples_fit_: The number of training rows.

    Differences from scikit-learn:
        - Ties in distance follow row order. In scikit-learn they depend on
          the search algorithm.
        - Distances always come from differences of coordinates, so they stay
          accurate far from the origin, and are 0 between equal rows.
        - `fit`, and not only `predict`, refuses more neighbours than rows.
        - p below 1, which breaks the triangle inequality, is refused.
        - There is one target column and no choice of `algorithm` or
          `metric`; X is dense, and `weights` cannot be a function.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Keep a copy of the rows X, shape (n, d), and of their labels y."""
        X, self._class_index = self._training_data(X, y)
        self._keep_rows(X)
        return self

    def predict_proba(self, X: ArrayLike | None) -> Floats:
        """Return each class's share of the vote, in the order of `classes_`."""
        rows, weights = self._weighted_neighbors(X)
        return vote_shares(self._class_index[rows], weights, len(self.classes_))

    def predict(self, X: ArrayLike | None) -> Labels:
        """Return the class with the largest vote, for each row of X."""
        rows, weights = self._weighted_neighbors(X)
        classes, n_classes = self._class_index[rows], len(self.classes_)
        winners = np.empty(len(rows), dtype=np.intp)
        # There can be as many classes as training rows.
        for chunk in row_chunks(len(rows), n_classes):
            shares = vote_shares(classes[chunk], weights[chunk], n_classes)
            winners[chunk] = shares.argmax(axis=1)  # the first of equal maxima
        return self.classes_[winners]


class KNeighborsRegressor(_KNeighbors, Regressor):
    """Predict the mean target of the k nearest training rows.

    The parameters and attributes are those of `KNeighborsClassifier`, without
    `classes_`, and with a mean in place of the vote. So are the rule for rows
    at the same distance, and the meaning of None for the queries.

    Differences from scikit-learn:
        Those of `KNeighborsClassifier`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Keep a copy of the rows X, shape (n, d), and of their targets y."""
        X, y = self._training_data(X, y)
        self._keep_rows(X)
        self._y = y.copy()
        return self

    def predict(self, X: ArrayLike | None) -> Floats:
        """Return the mean target of the neighbours of each row of X."""
        rows, weights = self._weighted_neighbors(X)
        targets = self._y[rows]
        # Rounding can take the mean of equal targets off their value, which
        # is enough to score an R² of 0 on a constant.
        lowest, highest = targets.min(axis=1), targets.max(axis=1)
        return np.clip(weighted_mean(targets, weights), lowest, highest)


@checked(_require_enough_rows, **_SEARCH)
def fast_nearest_neighbors(
    X: Floats, queries: Floats, k: int, p: float = 2
) -> tuple[Floats, Integers]:
    """Return exactly what `nearest_neighbors` does, ties included.

    A cheap first pass draws up a shortlist that is certain to hold each query's
    k nearest rows, and every row that ties with them. Only the shortlist is
    measured and sorted. The first pass never ranks anything, so its rounding
    errors can cost time but cannot change the answer.

    At p = 2 it is a matrix product. For many queries of up to six features it
    is SciPy's k-d tree, where that is installed. The queries are taken in
    chunks, so memory does not grow with their number times that of the rows.
    """
    m, d = queries.shape
    # SciPy's other powers can overflow.
    scipy_helps = (
        m > _FEW_QUERIES and p in (1, 2, np.inf) and find_spec("scipy")
    )
    if scipy_helps and d <= 6:
        shortlists = _shortlists_by_tree(X, queries, k, p)
    elif p == 2:
        shortlists = _shortlists_by_product(X, queries, k)
    else:
        shortlists = _shortlists_by_distance(
            X, queries, k, p, bool(scipy_helps)
        )

    distances, rows = np.empty((m, k)), np.empty((m, k), dtype=np.intp)
    for query, row in shortlists:
        # With many ties, every pair can be on the shortlist.
        measured = np.concatenate(
            [
                minkowski_distance(queries[query[some]], X[row[some]], p)
                for some in row_chunks(len(row), 8 * d)
            ]
        )
        # By query, then by distance. The sort is stable, so then by row.
        order = np.lexsort((measured, query))
        firsts = np.flatnonzero(np.diff(query, prepend=-1))
        nearest, done = order[firsts[:, None] + np.arange(k)], query[firsts]
        distances[done], rows[done] = measured[nearest], row[nearest]
    return distances, rows


def _shortlists_by_tree(X: Floats, queries: Floats, k: int, p: float) -> _Pairs:
    """Ask a k-d tree for more and more rows, until the last is past any tie."""
    from scipy.spatial import KDTree

    rows = np.arange(len(X))
    if len(np.unique(X[:, 0])) < len(X):
        # Only the first k copies of a row can be neighbours.
        order = np.lexsort(X.T)
        is_late = (X[order[k:]] == X[order[:-k]]).all(axis=1)
        rows = np.delete(rows, order[k:][is_late])
    tree = KDTree(X[rows], leafsize=32, balanced_tree=False)
    waiting, size = np.ones(len(queries), dtype=bool), k + 1
    while len(asked := np.flatnonzero(waiting)):
        for chunk in row_chunks(len(asked), size):
            query = asked[chunk]
            # Past its last row, the tree gives infinite distances.
            radii, found = tree.query(queries[query], size, p=p)
            is_near = radii <= radii[:, [k - 1]] * _NEARLY_TIED + 1e-150
            waiting[query] = is_near[:, -1]
            is_near[is_near[:, -1]] = False
            if is_near.any():
                query = query.repeat(is_near.sum(axis=1))
                pairs = query.astype(np.int64) * len(X) + rows[found[is_near]]
                yield np.divmod(np.sort(pairs), len(X))
        size = min(3 * size, len(rows) + 1)


def _shortlists_by_distance(
    X: Floats, queries: Floats, k: int, p: float, use_scipy: bool
) -> _Pairs:
    """Measure every pair, which still saves sorting them all."""
    # In NumPy the differences, their sizes and their powers each take an array.
    for chunk in row_chunks(len(queries), len(X) if use_scipy else 3 * X.size):
        if use_scipy:
            from scipy.spatial.distance import cdist

            table = cdist(queries[chunk], X, "minkowski", p=p)
        else:
            table = minkowski_distance(queries[chunk, None], X, p)
        ceiling = _ceiling_of_k_smallest(table, k)
        yield _pairs_within(table, ceiling * _NEARLY_TIED, chunk)


def _shortlists_by_product(X: Floats, queries: Floats, k: int) -> _Pairs:
    """Yield shortlists for p = 2, from ‖q − x‖² = ‖q‖² − 2q·x + ‖x‖².

    The term ‖q‖² is the same for every row, so it is left out of the table.
    """
    n, d = X.shape
    # Rounding grows with the distance from the origin, so move the origin
    # into the data. One huge outlier would drag a mean away, but no median.
    centre = np.median(X[:: 1 + n // _ROWS_FOR_CENTRE], axis=0)
    X = X - centre
    row_terms = np.vstack([-2 * X.T, np.sum(X**2, axis=1)])

    chunks = list(row_chunks(len(queries), max(n, d + 1)))
    # Getting fresh memory for each chunk can cost as much as the product.
    workspace = np.empty((chunks[0].stop, n))
    for chunk in chunks:
        Q = queries[chunk] - centre
        query_terms = np.column_stack([Q, np.ones(len(Q))])
        table = np.matmul(query_terms, row_terms, out=workspace[: len(Q)])
        ceiling = _ceiling_of_k_smallest(table, k)
        allowance = _rounding_allowance(np.sum(Q**2, axis=1), ceiling, d)
        yield _pairs_within(table, ceiling + allowance, chunk)


def _rounding_allowance(
    squared_norms: Floats, ceiling: Floats, d: int
) -> Floats:
    """Return how far above the ceiling rounding can put a true neighbour.

    Let r = ‖q − x‖, and let ε be the spacing of floats at 1. Centring, the
    product and the direct formula together make the two values of r²
    disagree by at most (1.5d + 5) ε (‖q‖ + ‖x‖)². Since ‖x‖ ≤ ‖q‖ + r, that
    is below 8 (d + 4) ε (‖q‖² + r²), however large the other rows are.

    The error counts twice: the rows that set the ceiling may look nearer
    than they are, and a true neighbour farther. Doubling again covers the
    use of an estimate for r², and the last term covers underflow.
    """
    floats = np.finfo(np.float64)
    squared_radius = np.abs(ceiling + squared_norms)
    size = squared_norms + squared_radius
    return 32 * (d + 4) * (floats.eps * size + floats.tiny)


def _ceiling_of_k_smallest(table: Floats, k: int) -> Floats:
    """Return a low value for each query that k of its entries do not exceed.

    The columns are dealt into groups, and the k-th smallest of the groups'
    minima is such a value. It takes one pass over the table, and is seldom
    far above the k-th smallest entry, which would take several.
    """
    m, n = table.shape
    n_groups = min(n, _FEWEST_GROUPS + 4 * (k - 1))
    dealt, left_over = np.hsplit(table, [n - n % n_groups])
    minima = dealt.reshape(m, -1, n_groups).min(axis=1)
    # Each column that is left over forms a group by itself.
    minima = np.hstack([minima, left_over])
    minima.partition(k - 1, axis=1)
    return minima[:, k - 1]


def _pairs_within(table: Floats, limits: Floats, chunk: slice) -> tuple:
    """Return the query and the row of each entry within its query's limit."""
    query, row = np.divmod(
        np.flatnonzero(table <= limits[:, None]), len(table.T)
    )
    return chunk.start + query, row


def _root_of_powers(gaps: Floats, p: float) -> Floats:
    """Return the p-th root of the sum of the gaps' p-th powers.

    A sum that left the range of floats is redone in units of its largest
    gap. The others are not, because dividing rounds, and would separate
    distances that are exactly equal, such as those of (1, 7) and (5, 5).
    """
    # The layout decides the order of a sum, and so how it rounds. With one
    # layout, a pair of points gets the same distance in any company.
    gaps = np.ascontiguousarray(gaps)
    with np.errstate(over="ignore"):
        total = np.sum(gaps**p, axis=-1)
    distances = np.asarray(total ** (1 / float(p)))
    out_of_range = (total < _SMALLEST_SAFE_SUM) | (total == np.inf)
    if out_of_range.any():
        gaps = gaps[out_of_range]
        unit = np.where(gaps.any(axis=-1), gaps.max(axis=-1), 1.0)
        rescaled_total = np.sum((gaps / unit[:, None]) ** p, axis=-1)
        distances[out_of_range] = unit * rescaled_total ** (1 / float(p))
    return distances[()]
