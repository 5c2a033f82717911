"""A linear model fitted by gradient descent, on any regression loss."""

import copy
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from primer_lib._centring import centre
from primer_lib._parameters import (
    random_generator,
    require_flag,
    require_integer,
    require_number,
)
from primer_lib._progress import progress_bar, require_verbose
from primer_lib._typing import Floats, Seed
from primer_lib.linear_model._descent_steps import descend_one_epoch
from primer_lib.linear_model._learning_rates import (
    safe_rate,
    stability_bound,
    typical_slope,
)
from primer_lib.linear_model._optimality import is_optimal, score_basis, spread
from primer_lib.linear_model._regressor import LinearRegressor
from primer_lib.losses import AbsoluteError, Huber, Loss, SquaredError
from primer_lib.optimizers import (
    SGD,
    Adam,
    ConstantRate,
    HalveOnPlateau,
    InverseTimeDecay,
    Momentum,
    Optimizer,
    RMSprop,
    Schedule,
)

_LOSSES = {
    "squared_error": SquaredError,
    "absolute_error": AbsoluteError,
    "huber": Huber,
}
_OPTIMIZERS = {
    "sgd": SGD,
    "momentum": Momentum,
    "rmsprop": RMSprop,
    "adam": Adam,
}
_SCHEDULES = {
    "auto": HalveOnPlateau,
    "constant": ConstantRate,
    "inverse_time": InverseTimeDecay,
    "plateau": HalveOnPlateau,
}
# The test for the minimum costs several epochs, so it is not run after each.
_EPOCHS_BETWEEN_TESTS = 10
# Noisy steps can end a little above the first loss, but not this many times.
_DIVERGED_LOSS_RATIO = 10
_LARGEST_SQUARABLE = 1e150


class GradientDescentRegressor(LinearRegressor):
    """A linear model w·x + b, fitted by descending its mean loss.

    Descent starts from w = 0 with b at the median of y. The features keep
    their units, which set how narrow the valley is, so standardise them first.
    A constant feature keeps the weight 0.

    A fit that runs out of epochs warns. One that diverges raises ValueError:
    it overflowed, or it ended at ten times its first loss, or it ended at a
    rate past the stability bound of the squared error.

    Args:
        loss: "squared_error", "absolute_error", "huber", or a `Loss`. For
            "huber", δ is the median distance of y from its median.
        optimizer: "sgd" (plain descent), "momentum", "rmsprop", "adam", or an
            `Optimizer`, which is copied and reset.
        learning_rate: The first learning rate η. A number descends on X as
            given. "auto" centres the features and takes 1/λmax, where λmax is
            the top eigenvalue of (2/n)XᵀX, with a column of ones in X. It is
            lowered for mini-batches, which can curve more sharply. For another
            loss, RMSprop or Adam, it is rescaled to suit the units of y.
        schedule: "constant", "inverse_time", "plateau", or a `Schedule`.
            "auto" is "constant" for the squared error on the full batch with
            plain descent or momentum. Otherwise a constant rate may never
            settle, and it is "plateau".
        batch_size: The number of rows in each step, or None for all of them.
        shuffle: Whether to shuffle the rows before each epoch of mini-batches.
        max_iter: The most epochs to run.
        tol: Stop once the gradient would be zero if each prediction moved by
            at most `tol` times the median distance of y from its median. This
            is tested every ten epochs, and does not depend on the units of X
            or y. None runs all `max_iter` epochs, and does not warn.
        random_state: The seed of the shuffling.
        verbose: Whether to show a progress bar, with the loss and the rate.

    Attributes:
        coef_: The weights w, of shape (d,).
        intercept_: The bias b.
        learning_rate_: The first learning rate, as a number.
        loss_curve_: The mean training loss after each epoch.
        n_iter_: The number of epochs run.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        scikit-learn has no such estimator. Its nearest, `SGDRegressor`, takes
        one row at a time, adds a penalty, halves the squared error, calls the
        rate `eta0` and the schedule `learning_rate`, and stops when the loss
        stalls.
    """

    def __init__(
        self,
        loss: str | Loss = "squared_error",
        *,
        optimizer: str | Optimizer = "sgd",
        learning_rate: float | str = "auto",
        schedule: str | Schedule = "auto",
        batch_size: int | None = None,
        shuffle: bool = True,
        max_iter: int = 10_000,
        tol: float | None = 1e-3,
        random_state: Seed = None,
        verbose: int = False,
    ) -> None:
        self.loss = loss
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.schedule = schedule
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, d) and y of shape (n,)."""
        self._check_parameters()
        loss = _build("loss", self.loss, _LOSSES, Loss)
        optimizer = _build("optimizer", self.optimizer, _OPTIMIZERS, Optimizer)
        schedule = _build("schedule", self.schedule, _SCHEDULES, Schedule)
        X, y = self._training_data(X, y)
        # What was only named takes its constants from the units of y.
        if self.loss == "huber":
            loss = Huber(spread(y) or 1.0)
        if self.optimizer in ("rmsprop", "adam"):
            optimizer.epsilon *= typical_slope(y, loss)

        # A far origin, such as a year's, would force the safe rate to be tiny.
        origin = np.zeros(X.shape[1])
        if self.learning_rate == "auto":
            X, origin = centre(X)
        # A constant column only repeats the bias, and would slow the descent.
        varies = X.max(axis=0) > X.min(axis=0)
        X = np.column_stack([np.where(varies, X, 0.0), np.ones(len(X))])
        w = np.zeros(X.shape[1])
        w[-1] = np.median(y)
        try:
            with np.errstate(over="raise", invalid="raise"):
                eta, losses = self._descend(X, y, w, loss, optimizer, schedule)
        except FloatingPointError:
            if max(np.abs(X).max(), np.abs(y).max()) > _LARGEST_SQUARABLE:
                raise ValueError(
                    "The data is too large: its squares overflow at any "
                    "learning rate. Rescale X or y."
                ) from None
            raise self._divergence("the numbers overflowed") from None

        self._keep(w[:-1], float(w[-1] - w[:-1] @ origin))
        self.learning_rate_ = eta
        self.loss_curve_ = np.array(losses)
        self.n_iter_ = len(losses)
        return self

    def _check_parameters(self) -> None:
        if self.learning_rate != "auto":
            name = "learning_rate, unless 'auto',"
            require_number(name, self.learning_rate, "(0, inf)")
        if self.batch_size is not None:
            require_integer("batch_size", self.batch_size)
        if self.tol is not None:
            require_number("tol", self.tol, "(0, inf)")
        require_integer("max_iter", self.max_iter)
        require_flag("shuffle", self.shuffle)
        require_verbose(self.verbose)

    def _descend(
        self,
        X: Floats,
        y: Floats,
        w: Floats,
        loss: Loss,
        optimizer: Optimizer,
        schedule: Schedule,
    ) -> tuple[float, list[float]]:
        """Move w in place; return the first rate and each epoch's loss."""
        n, epochs = len(X), int(self.max_iter)
        batch_size = min(n, int(self.batch_size or n))
        rng = random_generator(self.random_state) if self.shuffle else None
        bound = stability_bound(X, loss, optimizer, batch_size)
        if self.schedule == "auto" and bound is not None:
            schedule = ConstantRate()
        if self.learning_rate == "auto":
            first_eta = safe_rate(X, y, loss, optimizer, batch_size)
        else:
            first_eta = float(self.learning_rate)
        Q, y_spread = score_basis(X), spread(y)

        optimizer.reset()
        losses = [float(loss.value(y, X @ w).mean())]
        with progress_bar(epochs, self.verbose, "epoch") as advance:
            for epoch in range(1, epochs + 1):
                eta = first_eta * schedule.factor(epoch - 1, losses[-1])
                descend_one_epoch(
                    X, y, w, eta, batch_size, rng, loss, optimizer
                )
                score = X @ w
                losses.append(float(loss.value(y, score).mean()))
                advance(loss=losses[-1], rate=eta)
                if not np.isfinite(losses[-1]):
                    raise self._divergence("the loss is no longer a number")
                is_due = epoch % _EPOCHS_BETWEEN_TESTS == 0 or epoch == epochs
                if (
                    is_due
                    and self.tol is not None
                    and is_optimal(Q, y, score, loss, self.tol * y_spread)
                ):
                    return first_eta, losses[1:]
        self._report_unfinished(losses, eta, bound)
        return first_eta, losses[1:]

    def _report_unfinished(
        self, losses: list[float], eta: float, bound: float | None
    ) -> None:
        """Raise if the descent was diverging, and warn if it was only slow."""
        if bound is not None and eta > bound:
            raise self._divergence(f"only rates below {bound:.6g} are stable")
        if losses[-1] > _DIVERGED_LOSS_RATIO * abs(losses[0]):
            raise self._divergence(
                f"the loss rose from {losses[0]:.3g} to {losses[-1]:.3g}"
            )
        if self.tol is not None:
            warnings.warn(
                "Gradient descent had not reached the minimum after "
                f"max_iter={self.max_iter} epochs. Scale the features with "
                "StandardScaler, raise max_iter or tol, or change the "
                "learning rate or its schedule.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _divergence(self, evidence: str) -> ValueError:
        return ValueError(
            "Gradient descent diverged with "
            f"learning_rate={self.learning_rate!r}: {evidence}. Lower the "
            "learning rate, or scale the features with StandardScaler."
        )


def _build(
    parameter: str, value: Any, by_name: Mapping[str, type], protocol: type
) -> Any:
    """Return a new object for a name, or a copy of the caller's own object."""
    if isinstance(value, str) and value in by_name:
        return by_name[value]()
    if isinstance(value, protocol) and not isinstance(value, type):
        return copy.deepcopy(value)
    raise ValueError(
        f"{parameter} must be one of {', '.join(map(repr, by_name))}, or an "
        f"instance of {protocol.__name__}; got {value!r}."
    )
