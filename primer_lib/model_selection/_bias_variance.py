"""Split a regressor's squared error into bias², variance and noise."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._sklearn import BaseEstimator, clone, is_classifier
from primer_lib._training import progress
from primer_lib._typing import ArrayLike, Floats, Seed
from primer_lib._validation import checked, random_generator


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """The parts of the expected squared error, averaged over the queries.

    Attributes:
        bias_squared: The squared distance from the mean fit to the truth.
            The estimate is right on average, so it can fall just below 0.
        variance: The mean squared distance from a fit to the mean fit.
        noise: σ², the variance of a target about the truth.
        standard_error: The sampling error of `total`. It is too small if
            wild fits are possible, but so rare that none was drawn.
        predictions: Each fit's prediction for each query, of shape (R, m).
    """

    bias_squared: float
    variance: float
    noise: float
    standard_error: float
    predictions: Floats = field(repr=False)

    @property
    def total(self) -> float:
        """The expected squared error on fresh targets: the three terms' sum."""
        return self.bias_squared + self.variance + self.noise


@checked(predictions="R m", truth="m")
def bias_variance_terms(
    predictions: Floats, truth: Floats
) -> tuple[Floats, Floats]:
    """Return unbiased estimates of bias² and variance at each of m queries.

    Args:
        predictions: Those of R independent fits, of shape (R, m).
        truth: The targets without their noise, of shape (m,).
    """
    R = valid.integer("The number of fits", len(predictions), at_least=2)
    mean_fit = predictions.mean(axis=0)
    variance = np.sum((predictions - mean_fit) ** 2, axis=0) / (R - 1)
    # A mean of R fits still scatters, which adds variance / R to the square.
    bias_squared = (mean_fit - truth) ** 2 - variance / R
    return bias_squared, variance


def _require_simulation(
    estimator: Any, f: Any, draw_rows: Any, **_: Any
) -> None:
    if not hasattr(estimator, "predict") or is_classifier(estimator):
        raise ValueError(
            "Only squared error splits into these terms, so estimator must "
            f"be a regressor; got {estimator!r}."
        )
    if not callable(f):
        raise ValueError(
            "f must be a function from rows to their targets without noise; "
            f"got {type(f).__name__}."
        )
    if not callable(draw_rows):
        raise ValueError(
            f"draw_rows must be a function; got {type(draw_rows).__name__}. "
            "To keep the rows X and redraw only the noise, pass lambda rng: X."
        )


@checked(
    _require_simulation,
    noise_std="[0, inf)",
    n_repeats="2, 3, ...",
    verbose=valid.verbosity,
)
def bias_variance(
    estimator: BaseEstimator,
    f: Callable[[Any], ArrayLike],
    draw_rows: Callable[[np.random.Generator], Any],
    queries: Any,
    *,
    noise_std: float,
    n_repeats: int = 200,
    random_state: Seed = None,
    verbose: int = 0,
) -> BiasVariance:
    """Estimate bias² and variance by fitting to many simulated data sets.

    Args:
        estimator: A regressor or a pipeline. Only copies of it are fitted,
            and they keep its own `random_state`, if it has one.
        f: The truth, a function from a table of n rows to n numbers.
        draw_rows: A function from a generator to a training set's rows.
        queries: The m rows at which the fits are compared with the truth.
        noise_std: σ. A target is f(x) plus Gaussian noise of this size.
        n_repeats: R, the number of training sets.
        random_state: Seeds the rows and the noise.
        verbose: Whether to show a progress bar, which counts the fits.
    """
    rng = random_generator(random_state)
    truth = _evaluate(f, queries, "f(queries)")

    predictions = np.empty((n_repeats, len(truth)))
    for r in progress(range(n_repeats), verbose, "fit"):
        X = draw_rows(rng)
        y = _evaluate(f, X, "f(X)") + noise_std * rng.normal(size=len(X))
        model = clone(estimator).fit(X, y)
        predictions[r] = _evaluate(model.predict, queries, "predict(queries)")

    bias_squared, variance = bias_variance_terms(predictions, truth)
    # These R numbers are independent, and their mean is bias² + variance.
    misses = np.mean((predictions - truth) ** 2, axis=1)
    return BiasVariance(
        bias_squared=float(bias_squared.mean()),
        variance=float(variance.mean()),
        noise=float(noise_std) ** 2,
        standard_error=float(misses.std(ddof=1) / np.sqrt(n_repeats)),
        predictions=predictions,
    )


def _evaluate(function: Callable, rows: Any, name: str) -> Floats:
    """Return one finite float for each row, so that nothing broadcasts."""
    if len(rows) == 0:
        raise ValueError(f"{name} needs at least one row; got none.")
    result = valid.as_user(function, rows)
    values = valid.flat(name, valid.in_range(name, result))
    if len(values) != len(rows):
        raise ValueError(
            f"{name} must hold one value per row; got {len(values)} for "
            f"{len(rows)} rows."
        )
    return values
