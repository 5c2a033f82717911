"""Linear discriminant analysis: Gaussian classes that share a covariance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from primer_lib._base import LogOddsClassifier
from primer_lib._linalg import CUTOFF, column_scales, triangle
from primer_lib._numerics import centre, flat_if_single, linear_scores
from primer_lib._typing import ArrayLike, Floats, Integers
from primer_lib._validation import checked

__all__ = ["LinearDiscriminantAnalysis", "discriminants"]

# A spread of 0 is replaced by this share of the gap between two classes. Much
# less, and the other directions would be lost in the scores' rounding error.
_SHARPNESS = 1e-3
_LEAST_GAP = 1e-7


@checked(means="K d", B="d r", priors="K")
def discriminants(
    means: Floats, B: Floats, priors: Floats
) -> tuple[Floats, Floats]:
    """Return wₖ = Σ⁻¹μₖ and bₖ = log πₖ − ½ μₖᵀΣ⁻¹μₖ: shapes (K, d) and (K,).

    Args:
        means: The class means μₖ, of shape (K, d).
        B: A matrix with BBᵀ = Σ⁻¹, so that each class of X @ B is round.
        priors: The πₖ, of shape (K,).
    """
    round_means = means @ B
    W = round_means @ B.T
    b = np.log(priors) - np.sum(round_means**2, axis=1) / 2
    return W, b


@dataclass(eq=False, repr=False, kw_only=True)
class LinearDiscriminantAnalysis(LogOddsClassifier):
    """Predict the likeliest class, if all are Gaussian with one covariance.

    With class means μₖ, priors πₖ and the pooled covariance Σ, class k has
    the score::

        μₖᵀ Σ⁻¹ x − ½ μₖᵀ Σ⁻¹ μₖ + log πₖ

    and the probabilities are the softmax of the scores. Σ is the mean, over
    all n rows, of (x − μₖ)(x − μₖ)ᵀ, with the μₖ of the row's own class. The
    units and offsets of the features do not affect the probabilities.

    A direction in which no row differs from another, as with a constant or
    repeated column, is left out. One in which the classes differ but none of
    them varies tells them apart perfectly. It is given a tiny variance, so it
    outweighs all others and the probabilities are 0 or 1. There is always
    such a direction when the features outnumber the rows.

    Args:
        priors: The probability of each of `classes_` before x is seen:
            positive, with a sum of 1. By default, its share of the rows.

    Attributes:
        classes_: The K labels, sorted.
        priors_: Their priors, of shape (K,).
        means_: Their means, of shape (K, d).
        coef_: The weights, of shape (K, d), less a part common to all
            classes. For two classes, the second's less the first's: (1, d).
        intercept_: The biases to match, of shape (K,) or (1,).

    Differences from scikit-learn:
        It only classifies: there is no `transform`, `solver` or `shrinkage`.
        There is no `tol`. A direction that separates the classes without
        varying in any of them is used, where scikit-learn drops it. Priors
        that do not sum to 1 are refused, and so is a prior of 0. Before
        1.9.1, scikit-learn divided the covariance by n − K.
    """

    priors: ArrayLike | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and labels y, of shape (n,)."""
        X, class_index = self._training_data(X, y)
        self._require_two_classes()
        counts = np.bincount(class_index)
        priors = checked_priors(self.priors, counts)
        X, origin = centre(X)  # so that a large offset costs no digits
        residuals, means = np.empty_like(X), np.empty((len(counts), X.shape[1]))
        for k in range(len(counts)):
            rows = class_index == k
            residuals[rows], means[k] = centre(X[rows])
        B = _pooled_whitening(residuals, means, counts, origin)
        middle = priors @ means
        W, b = discriminants(means - middle, B, priors)
        b -= W @ middle
        if len(W) == 2:
            W, b = W[1:] - W[:1], b[1:] - b[:1]
        self._origin, self._score_at_origin = origin, b
        self.coef_, self.intercept_ = W, b - W @ origin
        self.means_, self.priors_ = means + origin, priors
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the scores, (m, K); for two classes the log odds, (m,)."""
        return flat_if_single(self._scores(X))

    def _scores(self, X: ArrayLike) -> Floats:
        rows = self._query_rows(X) - self._origin
        return linear_scores(rows, self.coef_, self._score_at_origin)


def checked_priors(
    priors: ArrayLike | None, counts: Integers, name: str = "priors"
) -> Floats:
    """Return the priors that were given, or else each class's share."""
    if priors is None:
        return counts / counts.sum()
    given = np.asarray(priors)
    fits = given.shape == counts.shape and given.dtype.kind in "iuf"
    if not (fits and np.all(given > 0) and np.isclose(given.sum(), 1)):
        raise ValueError(
            f"{name} must be {len(counts)} positive numbers, one for each "
            f"class, with a sum of 1; got {priors!r}."
        )
    return given.astype(float)


def _pooled_whitening(
    residuals: Floats, means: Floats, counts: Integers, origin: Floats
) -> Floats:
    """Return B, of shape (d, rank), with BᵀΣB = I for the pooled Σ."""
    n = len(residuals)
    if n == len(means):
        raise ValueError(
            "Every class has one row only, so there is no spread from which "
            "to estimate a covariance."
        )
    # Forming Σ would square the condition number: factorise the rows instead.
    R = triangle(residuals)
    offset_norms = np.sqrt(n) * np.abs(means + origin).max(axis=0)
    # First find the directions in which the rows vary at all, with the spread
    # between the classes counted, and give each a length of 1.
    total = np.vstack([R, np.sqrt(counts)[:, None] * means])
    scales = column_scales(total, offset_norms)
    _, s, Vt = np.linalg.svd(total / scales, full_matrices=False)
    V = Vt[s > CUTOFF].T / s[s > CUTOFF]
    # Then turn them, to find the share of each that lies within the classes.
    _, within, turn = np.linalg.svd(R / scales @ V, full_matrices=False)
    V = V @ turn.T
    is_zero = within <= CUTOFF * np.linalg.norm(V, axis=0)
    B = np.sqrt(n) * V / scales[:, None]
    # Where that share is 0, go by the nearest two means that truly differ.
    places = means @ B[:, is_zero]
    gaps = np.array([np.linalg.norm(places - x, axis=1) for x in places])
    within[is_zero] = _SHARPNESS * gaps[gaps > _LEAST_GAP].min(initial=1)
    return B / within
