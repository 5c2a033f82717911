"""Fit and score models on splits, in parallel, and account for failures."""

import traceback
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning, UndefinedMetricWarning
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from primer_lib._parameters import random_generator
from primer_lib._progress import progress, require_verbose
from primer_lib._typing import Integers
from primer_lib.model_selection._routing import fit_with_groups
from primer_lib.model_selection._rows import Rows, take_rows
from primer_lib.model_selection._scoring import Scorer
from primer_lib.model_selection._splitters import Split


class Outcome(NamedTuple):
    """The scores of one model on one split: NaN if there was an error."""

    validation_score: float = np.nan
    train_score: float = np.nan
    error: Exception | None = None


def require_estimator(estimator: Any) -> None:
    """Raise unless this is an estimator, and not, say, its class."""
    is_model = hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    if not is_model or isinstance(estimator, type):
        raise ValueError(
            "estimator must be a model, such as LinearRegression(); "
            f"got {estimator!r}."
        )


def with_settings(estimator: Any, settings: Mapping[str, Any]) -> Any:
    """Return an unfitted copy with these parameters, such as `step__C`."""
    # A setting can itself be a model, which must not be changed or fitted.
    return clone(estimator).set_params(**clone(dict(settings), safe=False))


def fit_and_score(
    estimator: Any,
    X: Rows,
    y: Rows,
    groups: Rows,
    split: Split,
    scorer: Scorer,
    *,
    score_train: bool = False,
) -> Outcome:
    """Fit a fresh copy on the training rows, and score it. Errors pass up."""
    train, validation = split
    model = clone(estimator)

    def part(rows: Integers) -> tuple[Rows, Rows]:
        features = take_rows(X, rows)
        if get_tags(model).input_tags.pairwise:
            # A table of distances or kernel values has a column for each row.
            features = np.asarray(features)[:, train]
        return features, take_rows(y, rows)

    def score(rows: Integers) -> float:
        value = scorer(model, *part(rows))
        if not isinstance(value, Real):
            raise ValueError(f"scoring must return one number; got {value!r}.")
        return float(value)

    fit_with_groups(model, *part(train), take_rows(groups, train))
    return Outcome(score(validation), score(train) if score_train else np.nan)


def fit_and_score_all(
    trials: Sequence[tuple[Any, Split]],
    X: Rows,
    y: Rows,
    groups: Rows,
    scorer: Scorer,
    n_jobs: int | None,
    verbose: int,
    *,
    score_train: bool = False,
) -> list[Outcome]:
    """Return the outcome of each (estimator, split), in order.

    Errors are recorded: pass the result to `report_failures`.
    """
    require_verbose(verbose)
    is_count = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool)
    if not (n_jobs is None or (is_count and n_jobs != 0)):
        raise ValueError(
            "n_jobs must be None, a number of processes, or -1 for one on "
            f"each core; got {n_jobs!r}."
        )
    if n_jobs not in (None, 1):
        trials = [(_seeded(model), split) for model, split in trials]
    # This is joblib's Parallel, extended to hand each worker the caller's
    # warning filters and scikit-learn settings.
    outcomes = Parallel(n_jobs, return_as="generator" if verbose else "list")(
        delayed(_attempt)(
            model, X, y, groups, split, scorer, score_train=score_train
        )
        for model, split in trials
    )
    return list(progress(outcomes, verbose, "fit", len(trials)))


def _seeded(model: Any) -> Any:
    """Return a copy with its seeds drawn here, where np.random.seed applies."""
    seeds = {
        name: int(random_generator(None).integers(2**31))
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return with_settings(model, seeds) if seeds else model


def _attempt(*arguments: Any, score_train: bool) -> Outcome:
    try:
        return fit_and_score(*arguments, score_train=score_train)
    except Warning:
        raise  # The caller has asked for this warning to stop the program.
    except Exception as error:
        # Let go of the fold's copy of the data, which the traceback holds.
        traceback.clear_frames(error.__traceback__)
        return Outcome(error=error)


def report_failures(outcomes: Sequence[Outcome], consequence: str = "") -> None:
    """Warn of errors and of undefined scores; raise if nothing else came.

    Args:
        outcomes: What `fit_and_score_all` returned.
        consequence: A sentence to add to each warning.
    """
    errors = [each.error for each in outcomes if each.error is not None]
    if errors and len(errors) == len(outcomes):
        raise errors[0]
    if errors:
        causes = Counter(f"{type(error).__name__}: {error}" for error in errors)
        summary = f"{len(errors)} of {len(outcomes)} fits failed and score NaN."
        lines = [f"{count} × {cause}" for cause, count in causes.items()]
        message = "\n".join([f"{summary} {consequence}".strip(), *lines])
        warnings.warn(message, FitFailedWarning, stacklevel=3)
    if undefined := sum(
        each.error is None and not np.isfinite(each.validation_score)
        for each in outcomes
    ):
        summary = (
            f"{undefined} of {len(outcomes)} scores are NaN or infinite. A "
            "fold may have too few rows, or lack a class: try fewer folds."
        )
        message = f"{summary} {consequence}".strip()
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
