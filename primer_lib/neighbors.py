"""Predict from the training rows that lie nearest to a query.

Two rules settle ties, so that the same input always gets the same answer:

- Of two rows at the same distance, the earlier in X counts as nearer.
- Of two classes with the same vote, the earlier in sorted order wins.

Distances are the same when `minkowski_distance` returns the same float.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Classifier, Estimator, Regressor
from primer_lib._numerics import row_chunks
from primer_lib._typing import ArrayLike, Booleans, Floats, Integers, Labels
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
        n_features_in_: The number of features.
        feature_names_in_: The columns' names, if X was a data frame.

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

    Of two rows at the same distance, the earlier in the training data counts
    as nearer. Passing None for the queries predicts each training row from
    the other rows.

    Args:
        n_neighbors: k, the number of rows that are averaged.
        weights: "uniform" for a plain mean, or "distance" for weights in
            proportion to 1 / distance. With "distance", if any neighbours
            are at distance 0, they alone are averaged.
        p: The power of the Minkowski distance, at least 1: 1 is Manhattan,
            2 is Euclidean and `np.inf` is the largest gap in any feature.

    Attributes:
        n_samples_fit_: The number of training rows.
        n_features_in_: The number of features.
        feature_names_in_: The columns' names, if X was a data frame.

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

    The queries are taken in chunks, so memory does not grow with the number
    of queries times the number of rows. The gain in speed is greatest at
    p = 2, where a matrix product rules out most of the rows. It cannot rule
    out rows that tie, or those in a query's own cluster when that cluster
    lies millions of times its width from the others: such data takes longer.

    Args:
        X: The rows to search, shape (n, d).
        queries: The points to find neighbours for, shape (m, d).
        k: How many neighbours to find, from 1 to n.
        p: The power of the Minkowski distance, from 1 to infinity.

    Returns:
        The distances and the row numbers, each of shape (m, k), nearest
        first. Of two rows at the same distance, the earlier comes first.
    """
    if p == 2:
        shortlists = _shortlists_by_product(X, queries, k)
    else:
        shortlists = _shortlists_by_distance(X, queries, k, p)

    distances = np.empty((len(queries), k))
    rows = np.empty((len(queries), k), dtype=np.intp)
    for chunk, shortlist in shortlists:
        distances[chunk], rows[chunk] = _nearest_on_shortlist(
            X, queries[chunk], shortlist, k, p
        )
    return distances, rows


def _shortlists_by_distance(
    X: Floats, queries: Floats, k: int, p: float
) -> Iterator[tuple[slice, Booleans]]:
    """Yield each chunk of queries and its shortlist, shape (chunk, n)."""
    # The differences, their sizes and their powers each take an array.
    for chunk in row_chunks(len(queries), 3 * X.size):
        distances = minkowski_distance(queries[chunk, None], X, p)
        yield chunk, distances <= _ceiling_of_k_smallest(distances, k)[:, None]


def _shortlists_by_product(
    X: Floats, queries: Floats, k: int
) -> Iterator[tuple[slice, Booleans]]:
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
        yield chunk, table <= (ceiling + allowance)[:, None]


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


def _nearest_on_shortlist(
    X: Floats, queries: Floats, shortlist: Booleans, k: int, p: float
) -> tuple[Floats, Integers]:
    """Measure the shortlisted pairs directly, and keep k for each query."""
    n, d = X.shape
    query_of_pair, row_of_pair = np.divmod(np.flatnonzero(shortlist), n)
    distances = np.empty(len(row_of_pair))
    # With many ties, every pair can be on the shortlist.
    for pairs in row_chunks(len(distances), d):
        distances[pairs] = minkowski_distance(
            queries[query_of_pair[pairs]], X[row_of_pair[pairs]], p
        )

    # By query, then by distance. The sort is stable, so then by row.
    order = np.lexsort((distances, query_of_pair))
    first_pair = np.searchsorted(query_of_pair, np.arange(len(queries)))
    nearest = order[first_pair[:, None] + np.arange(k)]
    return distances[nearest], row_of_pair[nearest]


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
