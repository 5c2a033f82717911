"""Change the features before a model sees them."""

import math
from itertools import combinations_with_replacement, groupby
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from primer_lib._arrays import require_no_dates, unless_overflowed
from primer_lib._base import Estimator
from primer_lib._centring import ROUNDING, centre, is_constant
from primer_lib._parameters import require_flag, require_integer
from primer_lib._typing import Floats, Integers, Labels

__all__ = ["PolynomialFeatures", "StandardScaler"]

_MAX_DEGREE = 1_000
_MAX_COLUMNS = 100_000
_MAX_BYTES = 2_000_000_000


class StandardScaler(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Give each feature mean 0 and standard deviation 1.

    With the mean μ and standard deviation σ of the n training rows::

        z = (x − μ) / σ,    σ² = (1/n) Σ (xᵢ − μ)²

    A feature that is constant, up to rounding error, becomes zeros.

    Args:
        with_mean: Whether to subtract μ.
        with_std: Whether to divide by σ.

    Attributes:
        mean_: μ for each feature, of shape (d,).
        var_: σ² for each feature, of shape (d,).
        scale_: σ for each feature, or 1 for a constant one, of shape (d,).
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        It returns float64 and refuses NaN: fill in missing values first. A
        constant feature gives exact zeros, where scikit-learn can leave a
        rounding error. No attribute is None when a step is switched off.
    """

    def __init__(
        self, *, with_mean: bool = True, with_std: bool = True
    ) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn μ and σ from X, of shape (n, d); y is ignored."""
        require_flag("with_mean", self.with_mean)
        require_flag("with_std", self.with_std)
        deviations, mean = centre(self._training_rows(X))
        # Unlike a sum of squares, hypot neither overflows nor underflows.
        sigma = np.hypot.reduce(np.abs(deviations)) / np.sqrt(len(deviations))
        constant = is_constant(deviations, mean)
        self.mean_ = mean
        self.scale_ = np.where(constant, 1.0, sigma)
        with np.errstate(over="ignore"):  # `transform` needs only σ
            self.var_ = np.where(constant, 0.0, sigma**2)
        return self

    @np.errstate(over="ignore")
    def transform(self, X: ArrayLike) -> Floats:
        """Return (X − μ) / σ."""
        rows = self._query_rows(X)
        mu, sigma = self._shift_and_scale()
        deviations = rows - mu
        # The next model could mistake a rounding error for a tiny signal.
        deviations[np.abs(deviations) <= ROUNDING * np.abs(mu)] = 0
        return unless_overflowed(deviations / sigma, "standardised values")

    @np.errstate(over="ignore")
    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Return X σ + μ: standardised rows, back in their original units."""
        check_is_fitted(self)
        require_no_dates("X", X)
        Z = check_array(X, dtype=np.float64, input_name="X")
        if Z.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {Z.shape[1]} features, but StandardScaler is "
                f"expecting {self.n_features_in_} features as input."
            )
        mu, sigma = self._shift_and_scale()
        return unless_overflowed(Z * sigma + mu, "original values")

    def _shift_and_scale(self) -> tuple[Floats | float, Floats | float]:
        mu = self.mean_ if self.with_mean else 0.0
        sigma = self.scale_ if self.with_std else 1.0
        return mu, sigma


class PolynomialFeatures(TransformerMixin, Estimator):
    """Replace the features by all their products, up to some degree.

    At degree 2, the features (a, b) become (1, a, b, a², ab, b²).

    Args:
        degree: The most factors in one product.
        include_bias: Whether to start with a column of ones.

    Attributes:
        n_output_features_: The number of products.
        powers_: The exponent of each feature in each product, of shape
            (`n_output_features_`, d).
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        `degree` is one integer, at most 1,000, and the output is float64.
        An output of more than 100,000 columns or 2 GB is refused, and a
        product that overflows is an error.
    """

    def __init__(self, degree: int = 2, *, include_bias: bool = True) -> None:
        self.degree = degree
        self.include_bias = include_bias

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """List the products for X, of shape (n, d); y is ignored."""
        require_flag("include_bias", self.include_bias)
        lowest = 0 if self.include_bias else 1
        require_integer("degree", self.degree, at_least=lowest)
        if self.degree > _MAX_DEGREE:
            raise ValueError(
                f"degree must be at most {_MAX_DEGREE:,}; got {self.degree}."
            )
        n, d = self._training_rows(X).shape
        n_products = math.comb(d + int(self.degree), d) - lowest
        _require_room(n, n_products)
        # A product is a tuple of its factors' columns: (0, 0, 1) is a²b.
        self._products = [
            factors
            for degree in range(lowest, int(self.degree) + 1)
            for factors in combinations_with_replacement(range(d), degree)
        ]
        self.n_output_features_ = n_products
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the products, of shape (n, `n_output_features_`)."""
        rows = self._query_rows(X)
        _require_room(len(rows), self.n_output_features_)
        columns = np.empty((self.n_output_features_, len(rows)))
        with np.errstate(over="ignore", invalid="ignore"):
            for column, factors in zip(columns, self._products, strict=True):
                column[:] = rows[:, factors].prod(axis=1)
        overflowed = ~np.isfinite(columns).all(axis=1)
        if overflowed.any():
            name = self.get_feature_names_out()[overflowed][0]
            raise ValueError(
                f"The product {name} overflows a float. Lower the degree, or "
                "standardise the features first."
            )
        return columns.T

    @property
    def powers_(self) -> Integers:
        """The exponent of each feature in each product."""
        check_is_fitted(self)
        d = self.n_features_in_
        return np.array(
            [
                np.bincount(np.array(factors, dtype=np.intp), minlength=d)
                for factors in self._products
            ]
        )

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return a name for each product, such as "x0^2 x1"."""
        check_is_fitted(self)
        # The mixin checks the given names against those that `fit` saw.
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array(
            [_product_name(factors, names) for factors in self._products],
            dtype=object,
        )


def _product_name(factors: tuple[int, ...], names: Labels) -> str:
    parts = []
    for feature, repeats in groupby(factors):
        power = len(list(repeats))
        exponent = f"^{power}" if power > 1 else ""
        parts.append(f"{names[feature]}{exponent}")
    return " ".join(parts) or "1"


def _require_room(n_rows: int, n_columns: int) -> None:
    if n_columns > _MAX_COLUMNS or 8 * n_rows * n_columns > _MAX_BYTES:
        raise ValueError(
            f"An output of {n_rows:,} rows and {n_columns:,} columns is too "
            f"large: the limits are {_MAX_COLUMNS:,} columns and "
            f"{_MAX_BYTES / 1e9:g} GB of memory. Lower the degree, or use "
            "fewer features or rows."
        )
