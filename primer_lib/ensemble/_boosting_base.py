"""Run the stages of boosting, decide when to stop, and add the trees up."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from primer_lib._base import Estimator
from primer_lib._parameters import (
    random_generator,
    require_integer,
    require_number,
)
from primer_lib._progress import progress_bar, require_verbose
from primer_lib._typing import Floats, Integers, Seed
from primer_lib.ensemble._boosting_stages import (
    best_constant,
    boost,
    divergence,
)
from primer_lib.losses import Loss
from primer_lib.model_selection import train_test_split
from primer_lib.tree import (
    DecisionTreeRegressor,
    Tree,
    find_leaves,
    impurity_importances,
)

# tol="auto" is this share of the first loss.
_AUTO_TOL = 1e-4


class Boosting(Estimator):
    """What the boosted regressor and classifier share."""

    _largest_feature = np.inf  # trees compare features, and never add them
    learning_rate: float
    n_estimators: int
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    n_iter_no_change: int | None
    validation_fraction: float
    tol: float | str
    random_state: Seed
    verbose: int

    def _check_parameters(self) -> None:
        require_number("learning_rate", self.learning_rate, "(0, inf)")
        require_integer("n_estimators", self.n_estimators)
        if self.n_iter_no_change is not None:
            require_integer("n_iter_no_change", self.n_iter_no_change)
        require_number(
            "validation_fraction", self.validation_fraction, "(0, 1)"
        )
        if self.tol != "auto":
            require_number("tol, unless 'auto',", self.tol, "[0, inf)")
        require_verbose(self.verbose)
        random_generator(self.random_state)

    def _boost(
        self, X: Floats, Y: Floats, loss: Loss, classes: Integers | None = None
    ) -> Self:
        """Fit the columns of Y. `classes` stratifies the rows set aside."""
        eta, held_out = float(self.learning_rate), None
        if self.n_iter_no_change is not None:
            train, held = self._set_aside(len(X), classes)
            X, Y, held_out = X[train], Y[train], (X[held], Y[held])
        start = best_constant(loss, Y)
        first = loss.value(Y, np.tile(start, (len(Y), 1))).mean()
        tol = _AUTO_TOL * first if self.tol == "auto" else float(self.tol)
        watch = _Validation(*held_out, loss, start, tol) if held_out else None
        limits: dict[str, Any] = {
            "max_depth": self.max_depth,
            "min_samples_split": self.min_samples_split,
            "min_samples_leaf": self.min_samples_leaf,
        }

        stages: list[list[Tree]] = []
        losses = []
        steps = boost(X, Y, loss, eta, **limits)
        with progress_bar(self.n_estimators, self.verbose, "stage") as advance:
            for trees, F in islice(steps, self.n_estimators):
                stages.append(trees)
                losses.append(loss.value(Y, F).mean())
                shown = {"loss": losses[-1]}
                if watch:
                    watch.add(trees, eta)
                    shown["validation"] = watch.losses[-1]
                advance(**shown)
                if watch and watch.waited == self.n_iter_no_change:
                    _warn_if_coarse(tol, first)
                    break
        kept = int(np.argmin(watch.losses)) + 1 if watch else len(stages)

        # Only the end is judged: a later stage can repair an overshoot.
        if (last := losses[kept - 1]) > first * (1 + 1e-9):
            symptom = f"the training loss rose from {first:.3g} to {last:.3g}"
            raise divergence(symptom, eta)

        self.estimators_ = np.empty((kept, Y.shape[1]), dtype=object)
        for t, k in np.ndindex(self.estimators_.shape):
            wrapper = DecisionTreeRegressor(**limits)
            self.estimators_[t, k] = wrapper._adopt(stages[t][k], X.shape[1])
        self.n_estimators_, self.start_, self._eta = kept, start, eta
        self.train_score_ = np.array(losses[:kept])
        return self

    def _set_aside(
        self, n: int, classes: Integers | None
    ) -> tuple[Integers, Integers]:
        """Return the rows to train on, and those that say when to stop."""
        problem = (
            "Early stopping cannot set aside validation_fraction="
            f"{self.validation_fraction} of the rows."
        )
        try:
            train, held = train_test_split(
                np.arange(n),
                test_size=self.validation_fraction,
                stratify=classes,
                random_state=self.random_state,
            )
        except ValueError as error:
            raise ValueError(f"{problem} {error}") from error
        if classes is not None and not np.isin(classes, classes[train]).all():
            raise ValueError(f"{problem} A class would have no training row.")
        return np.asarray(train), np.asarray(held)

    def _staged_scores(self, X: ArrayLike) -> Iterator[Floats]:
        """Check X at once, and return an iterator over F₁, F₂, ..."""
        rows = self._query_rows(X)

        def scores() -> Iterator[Floats]:
            F = self.start_
            for stage in self.estimators_:
                F = F + self._eta * _step((h.tree_ for h in stage), rows)
                yield F.copy()  # the caller may change it

        return scores()

    def _scores(self, X: ArrayLike) -> Floats:
        """Return the scores after the last stage: shape (n, columns)."""
        return deque(self._staged_scores(X), maxlen=1).pop()

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity that all the splits remove."""
        check_is_fitted(self)
        totals = np.zeros(self.n_features_in_)
        for h in self.estimators_.flat:
            totals += impurity_importances(h.tree_, len(totals), shares=False)
        return totals / totals.sum() if totals.any() else totals


class _Validation:
    """The loss on rows set aside, and the stages since it last improved."""

    def __init__(
        self, X: Floats, Y: Floats, loss: Loss, start: Floats, tol: float
    ) -> None:
        self.X, self.Y, self.loss, self.F, self.tol = X, Y, loss, start, tol
        self.losses: list[float] = []
        self.to_beat, self.waited = np.inf, 0

    def add(self, trees: list[Tree], eta: float) -> None:
        """Record the loss after one more stage."""
        self.F = self.F + eta * _step(trees, self.X)
        self.losses.append(self.loss.value(self.Y, self.F).mean())
        self.waited += 1
        # The mark moves only when it is beaten, so small gains can add up.
        if self.losses[-1] < self.to_beat:
            self.to_beat, self.waited = self.losses[-1] - self.tol, 0


def _warn_if_coarse(tol: float, first_loss: float) -> None:
    """Warn if a tol that the caller chose could have hidden progress."""
    if tol > first_loss / 100 > 0:
        warnings.warn(
            f"Early stopping ignored gains below tol={tol:g}, but the loss "
            f"began at only {first_loss:.3g}, so it may have stopped too "
            "soon. Lower tol, or leave it at 'auto'.",
            ConvergenceWarning,
            stacklevel=4,
        )


def _step(trees: Iterable[Tree], X: Floats) -> Floats:
    """Return the predictions of one stage's trees: shape (n, columns)."""
    return np.column_stack([h.value[find_leaves(h, X), 0, 0] for h in trees])
