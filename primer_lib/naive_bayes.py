"""Naive Bayes: Bayes' rule, with features independent within each class."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import LogOddsClassifier
from primer_lib._numerics import ROUNDING, centre
from primer_lib._typing import ArrayLike, Floats
from primer_lib._validation import checked, parameter
from primer_lib.activations import one_hot
from primer_lib.discriminant_analysis import checked_priors

__all__ = [
    "GaussianNB",
    "MultinomialNB",
    "gaussian_scores",
    "multinomial_scores",
    "word_probabilities",
]


def _all_positive(**given: Floats) -> None:
    for name in ("variances", "priors"):
        if name in given and (least := given[name].min()) <= 0:
            raise ValueError(f"{name} must be above 0; got {least:g}.")


def _real_counts(**given: Floats) -> None:
    for name in given.keys() & {"X", "counts"}:
        valid.not_negative(name, given[name])
    if np.max(given.get("log_theta", 0)) > 0:
        raise ValueError("log_theta must be at most 0: pass np.log(theta).")


@checked(_all_positive, X="n d", means="K d", variances="K d", priors="K")
def gaussian_scores(
    X: Floats, means: Floats, variances: Floats, priors: Floats
) -> Floats:
    """Return log πₖ + Σⱼ log(density of xⱼ in class k): shape (n, K)."""
    scores = np.empty((len(X), len(priors)))
    for k, (mu, variance) in enumerate(zip(means, variances, strict=True)):
        squares = (X - mu) ** 2 @ (1 / variance)
        scores[:, k] = -(squares + np.log(2 * np.pi * variance).sum()) / 2
    return scores + np.log(priors)


@checked(_real_counts, counts="K d", alpha="[1e-100, 1e100]")
def word_probabilities(counts: Floats, alpha: float) -> Floats:
    """Return θₖⱼ = (cₖⱼ + α) / (Σⱼ cₖⱼ + αd). Both c and θ are (K, d)."""
    smoothed = counts + alpha
    return smoothed / smoothed.sum(axis=1, keepdims=True)


@checked(_real_counts, _all_positive, X="n d", log_theta="K d", priors="K")
def multinomial_scores(X: Floats, log_theta: Floats, priors: Floats) -> Floats:
    """Return log πₖ + Σⱼ xⱼ log θₖⱼ for each row and class: shape (n, K)."""
    return np.log(priors) + X @ log_theta.T


class _NaiveBayes(LogOddsClassifier):
    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """Return log P(class) + log P(x | class), of shape (m, K)."""
        return self._scores(X)


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianNB(_NaiveBayes):
    """Predict the likeliest class, if each feature is Gaussian within each.

    A column that is constant in the training rows is left out.

    Args:
        priors: The probability of each of `classes_` before x is seen:
            positive, with a sum of 1. By default, its share of the rows.
        var_smoothing: The share of a column's variance that is added to its
            variance in each class, so that none is zero. "auto" adds 1e-9 of
            it, and raises each variance to at least step² / 12, the variance
            of rounding to the smallest step between the column's values.
            That matters only where over 90% of a class share one value, as in
            a blank pixel. A column constant in every class is not raised.

    Attributes:
        classes_: The K labels, sorted.
        class_count_: The number of rows of each, of shape (K,).
        class_prior_: Their priors, of shape (K,).
        theta_: Their means, of shape (K, d).
        var_: Their variances, of shape (K, d).

    Differences from scikit-learn:
        Each column is smoothed by its own variance, and not by the largest,
        so no column's units matter, and the default is "auto". No prior may
        be 0. There is no `partial_fit` or `predict_log_proba`, and there are
        no sample weights.
    """

    priors: ArrayLike | None = None
    var_smoothing: float | str = parameter("auto", "(0, inf)")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and labels y, of shape (n,)."""
        X, class_index = self._training_data(X, y)
        self._require_two_classes()
        counts = np.bincount(class_index)
        self.class_prior_ = checked_priors(self.priors, counts)
        means, within = np.empty((2, len(counts), X.shape[1]))
        for k in range(len(counts)):
            centred, means[k] = centre(X[class_index == k])
            within[k] = np.mean(centred**2, axis=0)
        # A column's variance is that within the classes plus that between them.
        shares, offsets = counts / len(X), means - means[0]
        overall = shares @ (within + (offsets - shares @ offsets) ** 2)
        self._varies = np.sqrt(overall) > ROUNDING * np.abs(means[0])
        self.class_count_, self.theta_ = counts, means
        if isinstance(self.var_smoothing, str):
            self.var_ = _at_least_rounding(within, X) + 1e-9 * overall
        else:
            self.var_ = within + self.var_smoothing * overall
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        rows, j = self._query_rows(X), self._varies
        return valid.refusing_overflow(gaussian_scores)(
            rows[:, j], self.theta_[:, j], self.var_[:, j], self.class_prior_
        )


def _at_least_rounding(variances: Floats, X: Floats) -> Floats:
    """Raise variances, (K, d), to that of rounding to each column's step."""

    def rounding(rows: Floats) -> Floats:
        gaps = np.diff(np.sort(rows, axis=0), axis=0)
        return gaps.min(axis=0, where=gaps > 0, initial=np.inf) ** 2 / 12

    # More rows can only shrink a step, so a few spare most columns the sort.
    coarse = (rounding(X[:100]) > variances).any(axis=0) & variances.any(axis=0)
    least = np.zeros(X.shape[1])
    least[coarse] = rounding(X[:, coarse])
    return np.maximum(variances, least)


@dataclass(eq=False, repr=False, kw_only=True)
class MultinomialNB(_NaiveBayes):
    """Predict the likeliest class of a row of counts, such as a text's words.

    Args:
        alpha: What is added to the count of every word in every class.
        class_prior: As the `priors` of `GaussianNB`.

    Attributes:
        classes_: The K labels, sorted.
        class_count_: The number of rows of each, of shape (K,).
        class_log_prior_: The logarithms of their priors, of shape (K,).
        feature_count_: Each word's count in each class, of shape (K, d).
        feature_log_prob_: log θ, of shape (K, d).

    Differences from scikit-learn:
        `alpha` is one number above 0, since at 0 one unseen word rules a class
        out. No prior may be 0. X must be dense, and a negative count is refused
        in a query too. There is no `fit_prior`, `force_alpha`, `partial_fit`
        or `predict_log_proba`, and there are no sample weights.
    """

    alpha: float = parameter(1.0, "[1e-100, 1e100]")
    class_prior: ArrayLike | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from counts X, of shape (n, d), and labels y, of shape (n,)."""
        X, class_index = self._training_data(X, y)
        self._require_two_classes()
        counts = np.bincount(class_index)
        priors = checked_priors(self.class_prior, counts, "class_prior")
        Y = one_hot(class_index, len(counts))
        self.feature_count_ = (_counts(X).T @ Y).T
        theta = word_probabilities(self.feature_count_, self.alpha)
        self.class_count_, self.class_log_prior_ = counts, np.log(priors)
        self.feature_log_prob_ = np.log(theta)
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        rows = _counts(self._query_rows(X))
        priors = np.exp(self.class_log_prior_)
        return multinomial_scores(rows, self.feature_log_prob_, priors)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's checks score it on clouds of points, not on counts.
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        return tags


def _counts(X: Floats) -> Floats:
    if X.min() < 0:
        raise ValueError(
            "Negative values in data passed to MultinomialNB: X must hold "
            "counts. Do not centre them. For measurements, use GaussianNB."
        )
    return X
