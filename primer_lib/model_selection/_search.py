"""Choose a model's hyperparameters by cross-validation."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Estimator
from primer_lib._sklearn import (
    MetaEstimatorMixin,
    available_if,
    copy_tags,
    fit_with_groups,
)
from primer_lib._typing import Floats, Integers, Labels, Rows, Seed
from primer_lib._validation import parameter, random_generator, warn
from primer_lib.model_selection._cross_validation import (
    Folded,
    report_failures,
    with_settings,
)
from primer_lib.model_selection._scoring import Scoring

# One value for each parameter.
Settings = dict[str, Any]
# The options for each parameter: a list of values, or a distribution.
Space = Mapping[str, Any]


def grid_candidates(grid: Space) -> list[Settings]:
    """Return every combination of the values listed for each parameter.

    Names are taken in alphabetical order, and the last one varies fastest.
    """
    _require_options("grid", grid, distributions=False)
    names = sorted(grid)
    combinations = itertools.product(*(grid[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def random_candidates(
    space: Space, count: int, random_state: Seed = None
) -> list[Settings]:
    """Return `count` settings, with every value drawn independently.

    A parameter's options are a list of equally likely values, or a
    distribution with an `rvs` method, such as SciPy's `loguniform`.
    """
    _require_options("space", space, distributions=True)
    valid.integer("count", count)
    rng = random_generator(random_state)

    def draw(options: Any) -> Any:
        if _is_distribution(options):
            return options.rvs(random_state=rng)
        return options[rng.integers(len(options))]

    names = sorted(space)
    return [{name: draw(space[name]) for name in names} for _ in range(count)]


def _if_model_has(method: str) -> Callable:
    """Offer a method only if the model does, since callers test for it."""
    return available_if(
        lambda search: hasattr(
            getattr(search, "best_estimator_", search.estimator), method
        )
    )


@dataclass(eq=False, repr=False)
class _Search(MetaEstimatorMixin, Estimator):
    """Cross-validates some candidates, then stands in for the best of them."""

    estimator: Any
    _: KW_ONLY
    scoring: Scoring = None
    n_jobs: int | None = None
    refit: bool = True
    cv: Any = None
    verbose: int = 0
    # This asks a pipeline, or an outer cross-validation, for the groups.
    __metadata_request__fit: ClassVar = {"groups": True}

    def _candidates(self) -> list[Settings]:
        raise NotImplementedError

    def fit(self, X: Rows, y: Rows = None, *, groups: Rows = None) -> Self:
        """Score every candidate on the same folds, and refit the best."""
        self._forget_fit()
        valid.check_parameters(self)
        candidates = self._candidates()
        data = Folded(self.estimator, X, y, groups, self.cv, self.scoring)
        models = [with_settings(self.estimator, each) for each in candidates]
        trials = [(model, split) for model in models for split in data.splits]
        _, scores = data.fit_and_score_all(
            trials, self.n_jobs, self.verbose, report=_require_a_winner
        )
        results = _results_table(candidates, scores)
        best = int(results["rank_test_score"].argmin())

        if self.refit:
            self.best_estimator_ = fit_with_groups(
                models[best], data.X, data.y, data.groups
            )
        self.best_index_ = best
        self.best_params_ = candidates[best]
        self.best_score_ = float(results["mean_test_score"][best])
        self.cv_results_ = results
        self.n_splits_ = len(data.splits)
        self.scorer_ = data.scorer
        return self

    def score(self, X: Rows, y: Rows = None) -> float:
        """Return the best model's score, by the search's own `scoring`."""
        model = self._best_model()
        return self.scorer_(model, X, y)

    @_if_model_has("predict")
    def predict(self, X: Rows) -> Labels:
        """Return the best model's predictions."""
        return self._best_model().predict(X)

    @_if_model_has("predict_proba")
    def predict_proba(self, X: Rows) -> Floats:
        """Return the best model's probabilities."""
        return self._best_model().predict_proba(X)

    @_if_model_has("decision_function")
    def decision_function(self, X: Rows) -> Floats:
        """Return the best model's scores."""
        return self._best_model().decision_function(X)

    @_if_model_has("transform")
    def transform(self, X: Rows) -> Rows:
        """Return X as the best model transforms it."""
        return self._best_model().transform(X)

    @property
    def classes_(self) -> Labels:
        """The best model's classes."""
        return self._best_model().classes_

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the best model was fitted to."""
        return self._best_model().n_features_in_

    @property
    def feature_names_in_(self) -> Labels:
        """The names of those columns, if they had names."""
        return self._best_model().feature_names_in_

    def _best_model(self) -> Any:
        self._require_fit()
        if not hasattr(self, "best_estimator_"):
            raise AttributeError(
                "This search ran with refit=False, so it holds no model. Set "
                "refit=True, or fit one with best_params_."
            )
        return self.best_estimator_

    def __sklearn_tags__(self) -> Any:
        """Be the same kind of estimator as the model, with the same inputs."""
        return copy_tags(self.estimator, super().__sklearn_tags__())


@dataclass(eq=False, repr=False)
class GridSearchCV(_Search):
    """Try every combination of the listed settings, and keep the best.

    The best has the highest mean score over the folds; of equals, the first.
    A candidate that fails on any fold, or scores NaN or infinity there, is
    ruled out with a warning. If all are ruled out, `fit` raises.

    Args:
        estimator: A model or a pipeline. It is copied, and never fitted.
        param_grid: A list of values for each parameter's name, or a list of
            such dictionaries. In a pipeline a name is `step__parameter`.
        scoring: What to maximise, as for `cross_val_score`.
        n_jobs: The number of processes, or -1 for one on each core.
        refit: Whether to fit the best candidate to all the rows, so that the
            search can predict.
        cv: The folds, as for `cross_val_score`.
        verbose: Whether to show a progress bar, which counts the fits.

    Attributes:
        best_estimator_: The best candidate, fitted to all the rows.
        best_params_: Its settings.
        best_score_: Its mean score. Having been chosen for being high, this
            tends to overstate how it will do on new rows.
        best_index_: Its row in `cv_results_`.
        cv_results_: Columns for a DataFrame, with a row for each candidate:
            `params`, `param_NAME`, `split0_test_score` and so on,
            `mean_test_score`, `std_test_score` and `rank_test_score`. As in
            scikit-learn, "test" here means the validation fold.
        n_splits_: The number of folds.
        scorer_: The function of `(model, X, y)` that gave the scores.

    Differences from scikit-learn:
        When no candidate has a finite score on every fold, `fit` raises,
        where scikit-learn may choose the first. Means that differ only by
        rounding error are equal. There is one metric, and no times or
        training scores are recorded. See also `cross_val_score`.
    """

    param_grid: Space | Sequence[Space]

    def _candidates(self) -> list[Settings]:
        grids = _spaces("param_grid", self.param_grid, distributions=False)
        return [each for grid in grids for each in grid_candidates(grid)]


@dataclass(eq=False, repr=False)
class RandomizedSearchCV(_Search):
    """Try settings drawn at random, and keep the best.

    The other parameters, the attributes and the choice of the best are those
    of `GridSearchCV`.

    Args:
        param_distributions: For each parameter's name, a list of values or
            a distribution with an `rvs` method; or a list of such
            dictionaries. If there are only lists, no candidate is repeated.
        n_iter: The number of candidates.
        random_state: The seed of the draws.

    Differences from scikit-learn:
        The same seed draws different candidates. See also `GridSearchCV`.
    """

    param_distributions: Space | Sequence[Space]
    _: KW_ONLY
    n_iter: int = parameter(10, "1, 2, ...")
    random_state: Seed = None

    def _candidates(self) -> list[Settings]:
        spaces = _spaces(
            "param_distributions", self.param_distributions, distributions=True
        )
        rng = random_generator(self.random_state)
        if any(_is_distribution(each) for s in spaces for each in s.values()):
            chosen = rng.integers(len(spaces), size=self.n_iter)
            return [random_candidates(spaces[i], 1, rng)[0] for i in chosen]
        # A grid can be far too large to list, so draw places in it.
        sizes = [math.prod(map(len, grid.values())) for grid in spaces]
        if (total := sum(sizes)) < self.n_iter:
            warn(
                f"There are only {total} candidates, fewer than "
                f"n_iter={self.n_iter}. Each is tried once.",
            )
        drawn: dict[tuple, Settings] = {}
        while len(drawn) < min(self.n_iter, total):
            i = rng.choice(len(spaces), p=[size / total for size in sizes])
            grid = spaces[i]
            places = {name: range(len(grid[name])) for name in grid}
            [at] = random_candidates(places, 1, rng)
            drawn[i, *at.values()] = {name: grid[name][at[name]] for name in at}
        return list(drawn.values())


def _spaces(name: str, argument: Any, *, distributions: bool) -> list[Space]:
    """Return a dictionary of options, or a list of them, as a list."""
    spaces = argument if isinstance(argument, list | tuple) else [argument]
    if not spaces:
        raise ValueError(f"{name} is an empty list: there is nothing to try.")
    for space in spaces:
        _require_options(name, space, distributions=distributions)
    return list(spaces)


def _is_distribution(options: Any) -> bool:
    return hasattr(options, "rvs")


def _require_options(name: str, space: Any, *, distributions: bool) -> None:
    if not isinstance(space, Mapping):
        raise ValueError(
            f"{name} must be a dictionary from parameter names to their "
            f"options; got {space!r}."
        )
    wanted = "a non-empty list" + (" or a distribution" * distributions)
    for key, options in space.items():
        is_vector = isinstance(options, np.ndarray) and options.ndim == 1
        is_list = isinstance(options, Sequence) and not isinstance(options, str)
        if (is_vector or is_list) and len(options) > 0:
            continue
        if not (distributions and _is_distribution(options)):
            raise ValueError(
                f"In {name}, the options for {key!r} must be {wanted}; "
                f"got {options!r}."
            )


def _require_a_winner(scores: Floats, errors: list[Exception]) -> None:
    """Raise unless some candidate has a finite score on every fold."""
    if not np.isfinite(scores).all(axis=1).any():
        if errors:
            errors[0].add_note("No candidate got through every fold.")
            raise errors[0]
        raise ValueError(
            "Every candidate has a NaN or infinite score on some fold, so none "
            "is best. A fold may have too few rows, or too few classes, for "
            "this scoring: use fewer folds, or stratify them."
        )
    consequence = " The candidates concerned cannot be chosen."
    report_failures(scores, errors, consequence)


def _results_table(candidates: list[Settings], scores: Floats) -> dict:
    """Return columns for a DataFrame, from scores of shape (candidates, k)."""
    # A mean of the finite scores would reward missing the hard folds.
    usable = np.where(np.isfinite(scores), scores, np.nan)
    means = usable.mean(axis=1)
    names = sorted({name for settings in candidates for name in settings})
    return {
        **{f"param_{name}": _column(candidates, name) for name in names},
        "params": list(candidates),
        **{f"split{j}_test_score": fold for j, fold in enumerate(scores.T)},
        "mean_test_score": means,
        "std_test_score": usable.std(axis=1),
        "rank_test_score": _ranks(means),
    }


def _ranks(means: Floats) -> Integers:
    """Return 1 plus the number of higher means. NaN comes last."""
    losses = np.where(np.isnan(means), np.inf, -means)
    # Equal totals, spread differently over the folds, can differ in their
    # last digits. That is a tie.
    rounding = 1e-14 * np.abs(np.nan_to_num(means))
    return 1 + np.searchsorted(np.sort(losses), losses - rounding)


def _column(candidates: list[Settings], name: str) -> np.ma.MaskedArray:
    """Return one parameter's values, masked where a candidate has none."""
    values = [each[name] for each in candidates if name in each]
    numeric = all(isinstance(v, int | float | np.number) for v in values)
    dtype = np.array(values).dtype if numeric else object
    column = np.ma.masked_all(len(candidates), dtype=dtype)
    for i, each in enumerate(candidates):
        column[i] = each.get(name, np.ma.masked)
    return column
