"""k-means: the k centres that leave the rows nearest to one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Transformer
from primer_lib._numerics import ROUNDING, centre, row_chunks
from primer_lib._sklearn import ClusterMixin, ConvergenceWarning
from primer_lib._typing import ArrayLike, Floats, Integers, Labels, Seed
from primer_lib._validation import checked, parameter, random_generator, warn

__all__ = [
    "KMeans",
    "cluster_means",
    "fast_lloyd_steps",
    "inertia",
    "lloyd_steps",
    "nearest_centres",
    "plus_plus_centres",
    "squared_distances",
]


def _labels(name: str, value: Any) -> Integers:
    return valid.class_labels(name, valid.finite(name, value)).astype(int)


def _a_centre_each(X: Floats, labels: Integers, centres: Floats) -> None:
    valid.require_same_length(X, labels)
    valid.require_class_numbers("labels", labels, len(centres))


@checked(X="n d", centres="k d")
def squared_distances(X: Floats, centres: Floats) -> Floats:
    """Return ‖xᵢ − cⱼ‖² for every row i and centre j: shape (n, k)."""
    return np.column_stack([np.sum((X - c) ** 2, axis=1) for c in centres])


@checked(X="n d", centres="k d")
def nearest_centres(X: Floats, centres: Floats) -> Integers:
    """Return the number of each row's nearest centre, the first in a tie."""
    k, labels = len(centres), np.empty(len(X), int)
    numbers = np.arange(k, dtype=np.min_scalar_type(k))[:, None]
    squares = np.vecdot(centres, centres)[:, None]
    for rows in row_chunks(len(X), k):
        # ‖x − c‖² = ‖x‖² − 2x·c + ‖c‖², and ‖x‖² is the same for every centre.
        scores = -2 * centres @ X[rows].T
        scores += squares
        is_best = scores <= scores.min(axis=0) + 1e-12 * squares.max()
        labels[rows] = np.max(numbers * is_best, axis=0)  # a quick argmax
        # Where rounding could have chosen the winner, measure directly.
        if np.count_nonzero(is_best) > is_best.shape[1]:
            close = rows.start + np.flatnonzero(is_best.sum(axis=0) > 1)
            labels[close] = squared_distances(X[close], centres).argmin(axis=1)
    return labels


@checked(_a_centre_each, X="n d", labels=_labels, centres="k d")
def cluster_means(X: Floats, labels: Integers, centres: Floats) -> Floats:
    """Return the mean of each centre's rows, of shape (k, d).

    A centre with no rows moves to the row that is furthest from the others.
    """
    k, means = len(centres), centres.copy()
    is_placed = np.bincount(labels, minlength=k) > 0
    for j in np.flatnonzero(is_placed):
        means[j] = X[labels == j].mean(axis=0)
    for j in np.flatnonzero(~is_placed):
        means[j], is_placed[j] = _furthest_row(X, means[is_placed], k), True
    return means


@checked(_a_centre_each, X="n d", labels=_labels, centres="k d")
def inertia(X: Floats, labels: Integers, centres: Floats) -> float:
    """Return the sum of the squared distances from rows to their centres."""
    return float(np.sum((X - centres[labels]) ** 2))


@checked(X="n d", centres="k d")
def lloyd_steps(
    X: Floats, centres: Floats
) -> Iterator[tuple[Floats, Integers]]:
    """Yield the centres and labels, at the start and after each move.

    After the first move, `KMeans` runs a fast twin, `fast_lloyd_steps`. A test
    checks that the two take the same steps.
    """
    labels = nearest_centres(X, centres)
    yield centres, labels
    while True:
        centres = cluster_means(X, labels, centres)  # move
        before, labels = labels, nearest_centres(X, centres)  # assign
        yield centres, labels
        if np.array_equal(labels, before):
            return


@checked(X="n d", centres="k d")
def fast_lloyd_steps(
    X: Floats, centres: Floats
) -> Iterator[tuple[Floats, Integers]]:
    """As `lloyd_steps`, but correct each mean for the few rows that moved."""
    k, first_two = len(centres), list(islice(lloyd_steps(X, centres), 2))
    yield from first_two
    (_, before), (centres, labels) = first_two
    while len(moved := np.flatnonzero(labels != before)):
        sizes = np.bincount(labels, minlength=k)[:, None]
        if sizes.all() and len(moved) * k <= X.size:
            j = np.arange(k)[:, None]
            joins = 1.0 * (labels[moved] == j) - (before[moved] == j)
            pull = joins @ X[moved] - joins.sum(axis=1)[:, None] * centres
            centres = centres + pull / sizes
        else:  # a cluster is empty, or `joins` would be larger than X
            centres = cluster_means(X, labels, centres)
        before, labels = labels, nearest_centres(X, centres)
        yield centres, labels


@checked(X="n d", k="1, 2, ...", trials="1, 2, ...")
def plus_plus_centres(
    X: Floats, k: int, random_state: Seed = None, trials: int = 1
) -> Floats:
    """Choose k rows as first centres, by k-means++: shape (k, d).

    A row's chance is in proportion to its squared distance from the nearest
    of those chosen so far. Of `trials` rows drawn so, the best is kept.
    """
    rng = random_generator(random_state)
    chosen, squares = [rng.integers(len(X))], np.sum(X**2, axis=1)
    gaps = squared_distances(X, X[chosen])[:, 0]
    while len(chosen) < k:
        if not gaps.any():
            raise _too_few_rows(len(chosen), len(X), k)
        totals = gaps.cumsum()
        drawn = totals.searchsorted(totals[-1] * rng.random(trials), "right")
        # The squared distances from each drawn row, by one matrix product.
        options = -2 * X[drawn] @ X.T + squares[drawn, None] + squares
        best = np.minimum(gaps, options).sum(axis=1).argmin()
        chosen.append(drawn[best])
        # Where rounding could have spoilt a gap, measure directly.
        new, close = options[best], options[best] <= 1e-9 * squares
        new[close] = np.sum((X[close] - X[chosen[-1]]) ** 2, axis=1)
        gaps = np.minimum(gaps, new)
    return X[chosen]


def _start(name: str, value: Any) -> Any:
    if np.iterable(value) and not isinstance(value, str):
        return valid.table(name, value)
    return valid.choice(f"{name}, unless a table,", value, ["k-means++"])


@dataclass(eq=False, repr=False)
class KMeans(ClusterMixin, Transformer):
    """Split the rows into k clusters, by Lloyd's algorithm.

    It seeks the least inertia, Σᵢ ‖xᵢ − its centre‖², and keeps the best of
    several starts. Distances mix the features, so standardise them first.

    Args:
        n_clusters: k. X must have that many distinct rows.
        init: "k-means++", or the first centres, of shape (k, d).
        n_init: The number of starts, unless the centres are given.
        max_iter: The most moves of the centres, from each start.
        random_state: The seed of the starts.

    Attributes:
        cluster_centers_: The centres, of shape (k, d).
        labels_: The cluster of each training row, of shape (n,).
        inertia_: The inertia.
        n_iter_: The moves of the centres, from the best start.

    Differences from scikit-learn:
        It makes 10 starts, not 1, and runs until no row changes its cluster,
        so there is no `tol`. `n_iter_` does not count a last pass that moves
        nothing. Too few distinct rows are an error. There is no
        `init="random"`, `algorithm` or `sample_weight`.
    """

    n_clusters: int = parameter(8, "1, 2, ...")
    _: KW_ONLY
    init: str | Sequence[Any] = parameter("k-means++", _start)
    n_init: int = parameter(10, "1, 2, ...")
    max_iter: int = parameter(300, "1, 2, ...")
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Cluster X, of shape (n, d); y is ignored."""
        X, origin = centre(self._training_rows(X))
        k, rng = self.n_clusters, random_generator(self.random_state)
        if isinstance(self.init, str):
            starts = [greedy_centres(X, k, rng) for _ in range(self.n_init)]
        else:
            starts = [given_centres("init", self.init, k, X) - origin]
        runs = (run_lloyd(X, start, self.max_iter) for start in starts)
        best = min(runs, key=lambda run: run[0])
        self.inertia_, self.n_iter_, is_settled, centres, self.labels_ = best
        self.cluster_centers_ = centres + origin
        if not is_settled:
            warn("k-means did not settle. Raise max_iter.", ConvergenceWarning)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """Return the number of the nearest centre, of shape (m,)."""
        return nearest_centres(self._query_rows(X), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Floats:
        """Return each row's distance from each centre, of shape (m, k)."""
        rows = self._query_rows(X)
        return np.sqrt(squared_distances(rows, self.cluster_centers_))

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the names of those columns: kmeans0, kmeans1, ..."""
        self._input_names(input_features)
        k = len(self.cluster_centers_)
        return np.array([f"kmeans{j}" for j in range(k)], dtype=object)

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """Return minus the inertia of X, so that higher is better."""
        rows, centres = self._query_rows(X), self.cluster_centers_
        return -inertia(rows, self.predict(X), centres)


def greedy_centres(X: Floats, k: int, rng: Seed) -> Floats:
    """Return a start by k-means++, with scikit-learn's number of trials."""
    return plus_plus_centres(X, k, rng, trials=2 + int(np.log(k)))


def given_centres(name: str, value: ArrayLike, k: int, X: Floats) -> Floats:
    """Return a user's start, if it is k points with the columns of X."""
    centres = valid.table(name, value)
    if centres.shape != (k, X.shape[1]):
        raise ValueError(
            f"{name} must have shape (k, d) = {k, X.shape[1]}; got shape "
            f"{centres.shape}."
        )
    return centres


def run_lloyd(X: Floats, start: Floats, max_iter: int) -> tuple:
    """Return the inertia, the moves, whether it settled, centres and labels."""
    steps = fast_lloyd_steps(X, start)
    for moves, step in enumerate(steps):
        centres, labels = step
        if moves == max_iter:
            break
    is_settled = next(steps, None) is None
    return inertia(X, labels, centres), moves, is_settled, centres, labels


def _furthest_row(X: Floats, centres: Floats, k: int) -> Floats:
    labels = nearest_centres(X, centres)
    gaps = np.sum((X - centres[labels]) ** 2, axis=1)
    # A mean of equal rows may round away from them, which is no true gap.
    gaps[gaps <= (len(X) * ROUNDING) ** 2 * np.vecdot(X, X)] = 0
    if not gaps.any():
        raise _too_few_rows(len(np.unique(labels)), len(X), k)
    return X[gaps.argmax()]


def _too_few_rows(distinct: int, n: int, k: int) -> ValueError:
    return ValueError(
        f"X has only {distinct} distinct row(s), among n_samples={n}, which "
        f"is too few to split into {k} groups."
    )
