"""Score a model on rows that it has not seen: by fold, by size, by setting."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._sklearn import (
    FitFailedWarning,
    UndefinedMetricWarning,
    clone,
    fit_with_groups,
    is_classifier,
    run_all,
    takes_pairs,
)
from primer_lib._training import progress
from primer_lib._typing import ArrayLike, Floats, Integers, Rows, Seed
from primer_lib._validation import count_rows, random_generator, warn
from primer_lib.model_selection._scoring import Scoring, resolve_scoring
from primer_lib.model_selection._splitters import (
    GroupKFold,
    KFold,
    Split,
    StratifiedGroupKFold,
    StratifiedKFold,
    class_numbers,
    indexable,
    require_whole_groups,
    rows_of_each,
    take_rows,
)


def cross_val_score(
    estimator: Any,
    X: Rows,
    y: Rows = None,
    *,
    groups: Rows = None,
    scoring: Scoring = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Floats:
    """Return the k folds' scores, each from a copy fitted to the other folds.

    A fold whose fit or scoring fails scores NaN, with a warning that gives
    the cause. If every fold fails, the first error is raised.

    Args:
        estimator: A model or a pipeline. It is copied, and never fitted.
        X: An array, list or DataFrame of n rows, passed on unconverted.
        y: The n targets. They are matched to X by position, not by index.
        groups: The group of each row, such as its patient. Folds that divide
            a group are an error. A search inside `estimator` gets them too.
        scoring: None for the model's own `score`; a function of
            `(model, X, y)`; or one of "accuracy", "balanced_accuracy",
            "precision", "recall", "f1", those three with "_macro", "_micro"
            or "_weighted" added, "roc_auc", "roc_auc_ovr",
            "average_precision", "neg_log_loss", "neg_brier_score", "r2",
            "neg_mean_squared_error", "neg_root_mean_squared_error" and
            "neg_mean_absolute_error". Higher is always better. Where a
            metric needs a positive class, it is the label 1, or True; for
            "roc_auc", the class that sorts last. A fold without that class
            scores NaN.
        cv: A number of folds, 5 by default; a splitter; or an iterable of
            pairs of training and validation positions. With a number, the
            folds are unshuffled, keep any groups whole, and are stratified
            for a classifier.
        n_jobs: The number of processes, or -1 for one on each core.
        verbose: Whether to show a progress bar, which counts the fits.

    Differences from scikit-learn:
        Default folds keep groups whole. A split whose two sides share a row,
        or a group, is refused. A fold with no positive row has a precision,
        recall, F1 and average precision of NaN, not 0. "neg_log_loss" accepts
        a fold that lacks a class. If every fold fails, the error keeps its
        own type.
    """
    data = Folded(estimator, X, y, groups, cv, scoring)
    trials = [(estimator, split) for split in data.splits]
    _, scores = data.fit_and_score_all(trials, n_jobs, verbose)
    return scores[0]


def learning_curve(
    estimator: Any,
    X: Rows,
    y: Rows,
    *,
    groups: Rows = None,
    train_sizes: ArrayLike = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    shuffle: bool = True,
    random_state: Seed = 0,
) -> tuple[Integers, Floats, Floats]:
    """Cross-validate with only the first few training rows of each split.

    Other arguments, and fits that fail, are treated as in `cross_val_score`.

    Args:
        train_sizes: Integers, which are numbers of rows; or floats, which
            are shares of the training rows, rounded down to at least one row.
        shuffle: Whether to shuffle the training rows before taking the first
            few, which then hold their share of each class. A splitter that
            shuffles does not do this.
        random_state: The seed of that shuffle.

    Returns:
        The numbers of rows, in rising order; the scores on those rows; and
        the validation scores. A table has a row for each size, and a column
        for each split.

    Differences from scikit-learn:
        It shuffles by default, with the seed 0, and the same seed gives a
        different shuffle. Sizes are limited by the smallest training set, not
        the first, so every fit gets its full size.
    """
    data = Folded(estimator, X, y, groups, cv, scoring)
    splits, rng = data.splits, random_generator(random_state)
    sizes = _row_counts(train_sizes, min(len(train) for train, _ in splits))
    if valid.flag("shuffle", shuffle):
        labels = y if _classifies(estimator, y) else np.zeros(count_rows(X))
        classes = class_numbers("y", labels)
        splits = [(_mixed(train, classes, rng), held) for train, held in splits]
    trials = [
        (estimator, (train[:n], held)) for n in sizes for train, held in splits
    ]
    tables = data.fit_and_score_all(trials, n_jobs, verbose, score_train=True)
    return sizes, *tables


def validation_curve(
    estimator: Any,
    X: Rows,
    y: Rows,
    *,
    param_name: str,
    param_range: Iterable[Any],
    groups: Rows = None,
    cv: Any = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Floats, Floats]:
    """Cross-validate each value of one hyperparameter, on the same splits.

    Other arguments, and fits that fail, are treated as in `cross_val_score`.

    Args:
        param_name: The hyperparameter. In a pipeline, it is `step__name`.
        param_range: The values to try.

    Returns:
        The training scores and the validation scores. A table has a row for
        each value, in the order given, and a column for each split.
    """
    values = _values_to_try(param_name, param_range)
    data = Folded(estimator, X, y, groups, cv, scoring)
    models = [with_settings(estimator, {param_name: value}) for value in values]
    trials = [(model, split) for model in models for split in data.splits]
    return data.fit_and_score_all(trials, n_jobs, verbose, score_train=True)


def report_failures(
    scores: Floats, errors: list[Exception], consequence: str = ""
) -> None:
    """Warn of errors and of undefined scores; raise if only errors came."""
    if len(errors) == scores.size:
        raise errors[0]
    if errors:
        causes = Counter(f"{type(error).__name__}: {error}" for error in errors)
        summary = f"{len(errors)} of {scores.size} fits failed and score NaN."
        lines = [f"{count} × {cause}" for cause, count in causes.items()]
        warn("\n".join([summary + consequence, *lines]), FitFailedWarning)
    if undefined := np.sum(~np.isfinite(scores)) - len(errors):
        warn(
            f"{undefined} of {scores.size} scores are NaN or infinite. A fold "
            "may have too few rows, or lack a class: try fewer folds."
            + consequence,
            UndefinedMetricWarning,
        )


class Folded:
    """Rows with their splits and their scorer, on which to try models."""

    def __init__(
        self,
        estimator: Any,
        X: Rows,
        y: Rows,
        groups: Rows,
        cv: Any,
        scoring: Scoring,
    ) -> None:
        require_estimator(estimator)
        self.scorer = resolve_scoring(scoring, estimator)
        self.X, self.y, self.groups = indexable(X, y, groups)
        self.splits = _list_splits(cv, estimator, self.X, self.y, self.groups)

    def fit_and_score_all(
        self,
        trials: Sequence[tuple[Any, Split]],
        n_jobs: int | None,
        verbose: int,
        *,
        score_train: bool = False,
        report: Callable[[Floats, list[Exception]], None] = report_failures,
    ) -> tuple[Floats, Floats]:
        """Return the trials' training and validation scores, k to a row."""
        valid.verbosity("verbose", verbose)
        is_count = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool)
        if not (n_jobs is None or (is_count and n_jobs != 0)):
            raise ValueError(
                "n_jobs must be None, a number of processes, or -1 for one on "
                f"each core; got {n_jobs!r}."
            )
        if n_jobs not in (None, 1):
            trials = [(_seeded(model), split) for model, split in trials]
        calls = ((model, split, score_train) for model, split in trials)
        outcomes = run_all(self._attempt, calls, n_jobs)
        outcomes = progress(outcomes, verbose, "fit", len(trials))
        *columns, errors = zip(*outcomes, strict=True)
        train, validation = np.reshape(columns, (2, -1, len(self.splits)))
        report(validation, [error for error in errors if error is not None])
        return train, validation

    def _attempt(
        self, estimator: Any, split: Split, score_train: bool
    ) -> tuple[float, float, Exception | None]:
        """Fit a fresh copy. Return its two scores, or else NaN and an error."""
        train, validation = split
        try:
            model = clone(estimator)
            X, y = self._part(model, train, train)
            fit_with_groups(model, X, y, take_rows(self.groups, train))
            score = self._score(model, validation, train)
            fit = self._score(model, train, train) if score_train else np.nan
            return fit, score, None
        except Warning:
            raise  # The caller has asked for this warning to stop the program.
        except Exception as error:
            # Let go of the fold's copy of the data, which the traceback holds.
            traceback.clear_frames(error.__traceback__)
            X = y = model = None
            return np.nan, np.nan, error

    def _part(
        self, model: Any, rows: Integers, train: Integers
    ) -> tuple[Rows, Rows]:
        features = take_rows(self.X, rows)
        if takes_pairs(model):  # such a table has a column for each row
            features = np.asarray(features)[:, train]
        return features, take_rows(self.y, rows)

    def _score(self, model: Any, rows: Integers, train: Integers) -> float:
        value = self.scorer(model, *self._part(model, rows, train))
        if not isinstance(value, Real):
            raise ValueError(f"scoring must return one number; got {value!r}.")
        return float(value)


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


def _seeded(model: Any) -> Any:
    """Return a copy with its seeds drawn here, where np.random.seed applies."""
    seeds = {
        name: int(random_generator(None).integers(2**31))
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return with_settings(model, seeds) if seeds else model


def _list_splits(
    cv: Any, estimator: Any, X: Rows, y: Rows, groups: Rows
) -> list[Split]:
    """Return a list, so that all the models compared meet the same splits."""
    if cv is None or isinstance(cv, Integral):
        k = valid.integer("cv", 5 if cv is None else cv, at_least=2)
        # These are not shuffled, since rows that are near in a table are often
        # near in time, or in kind, and would give one another's answers away.
        stratify = _classifies(estimator, y)
        if groups is None:
            cv = StratifiedKFold(k) if stratify else KFold(k)
        else:
            cv = StratifiedGroupKFold(k) if stratify else GroupKFold(k)
    is_splitter = hasattr(cv, "split")
    if isinstance(cv, str) or not (is_splitter or isinstance(cv, Iterable)):
        raise ValueError(
            "cv must be a number of folds, a splitter, or an iterable of "
            f"(training rows, validation rows); got {cv!r}."
        )
    pairs = cv.split(X, y, groups) if is_splitter else cv
    splits = [_positions(pair, count_rows(X)) for pair in pairs]
    if not splits:
        raise ValueError(
            "cv holds no splits. A generator is empty after its first use: "
            "pass the splitter itself, or a list."
        )
    require_whole_groups(splits, groups)
    return splits


def _classifies(estimator: Any, y: Rows) -> bool:
    """Say whether this is a classifier, with one label for each row."""
    if not is_classifier(estimator) or y is None or count_rows(y) == 0:
        return False
    labels = valid.any_labels("y", y)
    if labels.dtype.kind == "f" and (valid.finite("y", labels) % 1).any():
        return False
    return labels.size == len(labels)


def _positions(pair: Any, n: int) -> Split:
    """Return a pair of position lists or masks as two arrays of positions."""
    try:
        train, validation = (np.arange(n)[np.asarray(rows)] for rows in pair)
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(
            "Each split in cv must be a pair of non-empty lists of row "
            f"positions, from 0 to {n - 1}: {error}"
        ) from error
    if any(rows.ndim != 1 or rows.size == 0 for rows in (train, validation)):
        raise ValueError("Each side of a split in cv must be a list of rows.")
    if np.isin(validation, train).any():
        raise ValueError("A split in cv validates on rows it also trains on.")
    return train, validation


def _mixed(
    rows: Integers, classes: Integers, rng: np.random.Generator
) -> Integers:
    """Shuffle the rows so that the first few hold their share of each class."""
    rows = rng.permutation(rows)
    place = np.empty(len(rows))
    for members in rows_of_each(classes[rows]):
        place[members] = np.linspace(0, 1, len(members), endpoint=False)
    return rows[np.argsort(place, kind="stable")]


def _row_counts(train_sizes: ArrayLike, available: int) -> Integers:
    """Return the distinct numbers of rows that these sizes ask for."""
    sizes = np.asarray(train_sizes)
    are_shares = sizes.dtype.kind == "f"
    most = 1 if are_shares else available
    is_list = sizes.ndim == 1 and sizes.size > 0 and sizes.dtype.kind in "iuf"
    if not (is_list and sizes.min() > 0 and sizes.max() <= most):
        raise ValueError(
            "train_sizes must be a list of floats in (0, 1], or of integers "
            f"from 1 to {available}, the rows in the smallest training set; "
            f"got {train_sizes!r}."
        )
    if are_shares:
        sizes = np.maximum(sizes * available, 1)
    counts = np.unique(sizes.astype(np.intp))
    if len(counts) < len(sizes):
        warn(
            "Some train_sizes come to the same number of rows, so the curve "
            f"has {len(counts)} points and not {len(sizes)}.",
            RuntimeWarning,
        )
    return counts


def _values_to_try(param_name: str, param_range: Iterable[Any]) -> list[Any]:
    if not isinstance(param_name, str):
        raise ValueError(f"param_name must be one name; got {param_name!r}.")
    # A set has no order in which to read the rows of the result.
    is_wrong = isinstance(param_range, str | Set | Mapping)
    is_list = isinstance(param_range, Iterable) and not is_wrong
    if not (is_list and (values := list(param_range))):
        raise ValueError(
            "param_range must be a list of one or more values; got "
            f"{param_range!r}."
        )
    return values
