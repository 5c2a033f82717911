"""Change the features before a model sees them."""

import math
from collections import Counter
from dataclasses import KW_ONLY, dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Transformer
from primer_lib._numerics import ROUNDING, mean_and_deviation
from primer_lib._typing import ArrayLike, Floats, Integers, Labels
from primer_lib._validation import checked, parameter

__all__ = ["PolynomialFeatures", "StandardScaler", "monomials"]

_MAX_DEGREE = 1_000
_MAX_COLUMNS = 100_000
_ADVICE = "Lower the degree, or use fewer features or rows"


@dataclass(eq=False, repr=False, kw_only=True)
class StandardScaler(Transformer):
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

    Differences from scikit-learn:
        It returns float64 and refuses NaN: fill in missing values first. A
        constant feature gives exact zeros, where scikit-learn can leave a
        rounding error. No attribute is None when a step is switched off.
    """

    with_mean: bool = True
    with_std: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn μ and σ from X, of shape (n, d); y is ignored."""
        self.mean_, sigma = mean_and_deviation(self._training_rows(X))
        self.var_ = sigma**2
        self.scale_ = np.where(sigma > 0, sigma, 1.0)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return (X − μ) / σ."""
        rows = self._query_rows(X)
        mu, sigma = self._shift_and_scale()
        deviations = rows - mu
        # The next model could mistake a rounding error for a tiny signal.
        deviations[np.abs(deviations) <= ROUNDING * np.abs(mu)] = 0
        return deviations / sigma

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Return X σ + μ: standardised rows, back in their original units."""
        self._require_fit()
        mu, sigma = self._shift_and_scale()
        return self._as_wide(valid.table("X", X)) * sigma + mu

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the features' names, which do not change."""
        return self._input_names(input_features)

    def _shift_and_scale(self) -> tuple[Floats | float, Floats | float]:
        mu = self.mean_ if self.with_mean else 0.0
        sigma = self.scale_ if self.with_std else 1.0
        return mu, sigma


@checked(X="n d")
def monomials(X: Floats, products: list[tuple[int, ...]]) -> Floats:
    """Return a column for each product of the columns of X: shape (n, p).

    A product lists its factors. With columns a and b, (0, 0) is a² and
    (0, 0, 1) is a²b.
    """
    columns = np.ones((len(products), len(X)))
    for column, factors in zip(columns, products, strict=True):
        for j in factors:
            column *= X[:, j]
    return columns.T


@dataclass(eq=False, repr=False)
class PolynomialFeatures(Transformer):
    """Replace the features by all their products, up to some degree.

    At degree 2, the features (a, b) become (1, a, b, a², ab, b²).

    Args:
        degree: The most factors in one product.
        include_bias: Whether to start with a column of ones.

    Attributes:
        n_output_features_: The number of products.
        powers_: The exponent of each feature in each product, of shape
            (`n_output_features_`, d).

    Differences from scikit-learn:
        `degree` is one integer, at most 1,000, and the output is float64.
        An output of more than 100,000 columns or 2 GB is refused, and a
        product that overflows is an error.
    """

    degree: int = parameter(2, "0, 1, ...")
    _: KW_ONLY
    include_bias: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """List the products for X, of shape (n, d); y is ignored."""
        n, d = self._training_rows(X).shape
        lowest = 0 if self.include_bias else 1
        highest = valid.integer("degree", self.degree, at_least=lowest)
        if highest > _MAX_DEGREE:
            raise ValueError(
                f"degree must be at most {_MAX_DEGREE:,}; got {highest}."
            )
        n_products = math.comb(d + highest, d) - lowest
        if n_products > _MAX_COLUMNS:
            raise ValueError(
                f"An output of {n_products:,} columns is too large: the limit "
                f"is {_MAX_COLUMNS:,}. {_ADVICE}."
            )
        valid.require_room(n, n_products, _ADVICE)
        self._products = [
            factors
            for degree in range(lowest, highest + 1)
            for factors in combinations_with_replacement(range(d), degree)
        ]
        self.n_output_features_ = n_products
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the products, of shape (n, `n_output_features_`)."""
        rows = np.asfortranarray(self._query_rows(X))  # it is read by column
        valid.require_room(len(rows), self.n_output_features_, _ADVICE)
        with np.errstate(over="ignore", invalid="ignore"):
            columns = monomials(rows, self._products)
        overflowed = ~np.isfinite(columns).all(axis=0)
        if overflowed.any():
            name = self.get_feature_names_out()[overflowed][0]
            raise ValueError(
                f"The product {name} overflows a float. Lower the degree, or "
                "standardise the features first."
            )
        return columns

    @property
    def powers_(self) -> Integers:
        """The exponent of each feature in each product."""
        self._require_fit()
        columns = range(self.n_features_in_)
        return np.array([list(map(p.count, columns)) for p in self._products])

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return a name for each product, such as "x0^2 x1"."""
        names = self._input_names(input_features)
        products = [_product_name(factors, names) for factors in self._products]
        return np.array(products, dtype=object)


def _product_name(factors: tuple[int, ...], names: Labels) -> str:
    powers = Counter(factors).items()
    parts = [f"{names[j]}^{k}" if k > 1 else names[j] for j, k in powers]
    return " ".join(map(str, parts)) or "1"
