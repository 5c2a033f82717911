"""Choose a model's hyperparameters by cross-validation."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, indexable

from primer_lib._base import Estimator
from primer_lib._parameters import (
    random_generator,
    require_flag,
    require_integer,
)
from primer_lib._typing import Floats, Labels, Seed
from primer_lib.model_selection._candidates import (
    Settings,
    Space,
    checked_spaces,
    grid_candidates,
    sample_candidates,
)
from primer_lib.model_selection._cv_argument import resolve_cv
from primer_lib.model_selection._fitting import (
    Outcome,
    fit_and_score_all,
    report_failures,
    require_estimator,
    with_settings,
)
from primer_lib.model_selection._routing import fit_with_groups
from primer_lib.model_selection._rows import Rows
from primer_lib.model_selection._scoring import Scoring, resolve_scoring
from primer_lib.model_selection._search_results import results_table


def _if_model_has(method: str) -> Callable:
    """Offer a method only if the model does, since callers test for it."""
    return available_if(
        lambda search: hasattr(
            getattr(search, "best_estimator_", search.estimator), method
        )
    )


class _Search(MetaEstimatorMixin, Estimator, ABC):
    """Cross-validates some candidates, then stands in for the best of them."""

    estimator: Any
    scoring: Scoring
    n_jobs: int | None
    refit: bool
    cv: Any
    verbose: int
    # This asks a pipeline, or an outer cross-validation, for the groups.
    __metadata_request__fit: ClassVar = {"groups": True}

    @abstractmethod
    def _candidates(self) -> list[Settings]:
        """Return the settings to try."""

    def fit(self, X: Rows, y: Rows = None, *, groups: Rows = None) -> Self:
        """Score every candidate on the same folds, and refit the best."""
        self._forget_fit()
        require_estimator(self.estimator)
        require_flag("refit", self.refit)
        scorer = resolve_scoring(self.scoring, self.estimator)
        candidates = self._candidates()
        X, y, groups = indexable(X, y, groups)
        splits = resolve_cv(self.cv, self.estimator, X, y, groups)

        models = [with_settings(self.estimator, each) for each in candidates]
        trials = [(model, split) for model in models for split in splits]
        outcomes = fit_and_score_all(
            trials, X, y, groups, scorer, self.n_jobs, self.verbose
        )
        results = results_table(candidates, _scores(outcomes, len(splits)))
        best = int(results["rank_test_score"].argmin())

        if self.refit:
            self.best_estimator_ = fit_with_groups(models[best], X, y, groups)
        self.best_index_ = best
        self.best_params_ = candidates[best]
        self.best_score_ = float(results["mean_test_score"][best])
        self.cv_results_ = results
        self.n_splits_ = len(splits)
        self.scorer_ = scorer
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
        check_is_fitted(self)
        if not hasattr(self, "best_estimator_"):
            raise AttributeError(
                "This search ran with refit=False, so it holds no model. Set "
                "refit=True, or fit one with best_params_."
            )
        return self.best_estimator_

    def __sklearn_tags__(self) -> Tags:
        """Be the same kind of estimator as the model, with the same inputs."""
        tags = super().__sklearn_tags__()
        model = deepcopy(get_tags(self.estimator))
        tags.estimator_type = model.estimator_type
        tags.classifier_tags = model.classifier_tags
        tags.regressor_tags = model.regressor_tags
        tags.transformer_tags = model.transformer_tags
        tags.input_tags = model.input_tags
        tags.target_tags = model.target_tags
        return tags


def _scores(outcomes: Sequence[Outcome], k: int) -> Floats:
    """Return a row of k scores for each candidate, if any of them can win."""
    scores = np.reshape([each.validation_score for each in outcomes], (-1, k))
    if not np.isfinite(scores).all(axis=1).any():
        for outcome in outcomes:
            if outcome.error is not None:
                outcome.error.add_note("No candidate got through every fold.")
                raise outcome.error
        raise ValueError(
            "Every candidate has a NaN or infinite score on some fold, so none "
            "is best. A fold may have too few rows, or too few classes, for "
            "this scoring: use fewer folds, or stratify them."
        )
    report_failures(outcomes, "The candidates concerned cannot be chosen.")
    return scores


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

    def __init__(
        self,
        estimator: Any,
        param_grid: Space | Sequence[Space],
        *,
        scoring: Scoring = None,
        n_jobs: int | None = None,
        refit: bool = True,
        cv: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose

    def _candidates(self) -> list[Settings]:
        grids = checked_spaces(
            "param_grid", self.param_grid, distributions=False
        )
        return [each for grid in grids for each in grid_candidates(grid)]


class RandomizedSearchCV(_Search):
    """Try settings drawn at random, and keep the best.

    The best is chosen, and failures are treated, as in `GridSearchCV`.

    Args:
        estimator: A model or a pipeline. It is copied, and never fitted.
        param_distributions: For each parameter's name, a list of values or
            a distribution with an `rvs` method; or a list of such
            dictionaries. If there are only lists, no candidate is repeated.
        n_iter: The number of candidates.
        scoring: What to maximise, as for `cross_val_score`.
        n_jobs: The number of processes, or -1 for one on each core.
        refit: Whether to fit the best candidate to all the rows, so that the
            search can predict.
        cv: The folds, as for `cross_val_score`.
        verbose: Whether to show a progress bar, which counts the fits.
        random_state: The seed of the draws.

    Attributes:
        best_estimator_: The best candidate, fitted to all the rows.
        best_params_: Its settings.
        best_score_: Its mean score, which tends to be optimistic.
        best_index_: Its row in `cv_results_`.
        cv_results_: Every candidate's scores, as in `GridSearchCV`.
        n_splits_: The number of folds.
        scorer_: The function of `(model, X, y)` that gave the scores.

    Differences from scikit-learn:
        The same seed draws different candidates. See also `GridSearchCV`.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Space | Sequence[Space],
        *,
        n_iter: int = 10,
        scoring: Scoring = None,
        n_jobs: int | None = None,
        refit: bool = True,
        cv: Any = None,
        verbose: int = 0,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.param_distributions = param_distributions
        self.n_iter = n_iter
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.random_state = random_state

    def _candidates(self) -> list[Settings]:
        require_integer("n_iter", self.n_iter)
        spaces = checked_spaces(
            "param_distributions", self.param_distributions, distributions=True
        )
        rng = random_generator(self.random_state)
        candidates = sample_candidates(spaces, self.n_iter, rng)
        if len(candidates) < self.n_iter:
            warnings.warn(
                f"There are only {len(candidates)} candidates, fewer than "
                f"n_iter={self.n_iter}. Each is tried once.",
                stacklevel=3,
            )
        return candidates
