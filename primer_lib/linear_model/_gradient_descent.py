"""A linear model fitted by gradient descent, on any regression loss.

In the functions, X has shape (n, d) and includes the column of ones, if any.
"""

import copy
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import LinearRegressor
from primer_lib._linalg import CUTOFF, scaled_svd
from primer_lib._numerics import centre, centre_if
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import (
    diverged,
    finite_loss,
    progress_bar,
    reporting_overflow,
)
from primer_lib._typing import ArrayLike, Floats, Seed
from primer_lib._validation import checked, parameter, random_generator, warn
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
    minibatches,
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


@checked(X="n d", y="n", w=valid.flat)
def mse_gradient(X: Floats, y: Floats, w: Floats) -> Floats:
    """Return (2/n)Xᵀ(Xw − y), the gradient of the mean squared error."""
    return 2 / len(X) * (X.T @ (X @ w - y))


@checked(X="n d", y="n", w="d", eta="(0, inf)", steps="0, 1, ...")
def gradient_descent(
    X: Floats, y: Floats, w: Floats, eta: float, steps: int
) -> Floats:
    """Descend the mean squared error from w, at the learning rate `eta`.

    Returns:
        The path, of shape (steps + 1, d): row t holds w after t steps. A
        rate that is too large is not refused, so that it can be studied.
    """
    path = [w]
    for _ in range(steps):
        w = path[-1]
        path.append(w - eta * mse_gradient(X, y, w))
    return np.array(path)


@checked(X="n d")
def largest_curvature(X: Floats) -> float:
    """Return λmax, the top eigenvalue of the Hessian (2/n)XᵀX."""
    # The eigenvalues of XᵀX are the squares of X's singular values, and the
    # largest singular value is the 2-norm.
    return float(2 / len(X) * np.linalg.norm(X, ord=2) ** 2)


@checked(
    valid.a_target_each,
    X="n d",
    y="...",
    w=valid.in_place,
    batch_size="1, 2, ...",
)
def descend_one_epoch(
    X: Floats,
    y: Floats,
    w: Floats,
    eta: float,
    batch_size: int,
    rng: np.random.Generator | None,
    loss: Loss,
    optimizer: Optimizer,
) -> None:
    """Use every row once, a batch to each step, changing w in place."""
    n = len(X)
    every_row = [slice(None)]
    batches = minibatches(n, batch_size, rng) if batch_size < n else every_row
    for rows in batches:
        X_batch, y_batch = X[rows], y[rows]
        slopes = loss.gradient(y_batch, X_batch @ w)
        # A short last batch has the same divisor, so all rows count equally.
        gradient = X_batch.T @ slopes / min(batch_size, n)
        optimizer.step(w, gradient, eta)


@dataclass(eq=False, repr=False)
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

    Differences from scikit-learn:
        scikit-learn has no such estimator. Its nearest, `SGDRegressor`, takes
        one row at a time, adds a penalty, halves the squared error, calls the
        rate `eta0` and the schedule `learning_rate`, and stops when the loss
        stalls.
    """

    loss: str | Loss = "squared_error"
    _: KW_ONLY
    optimizer: str | Optimizer = "sgd"
    learning_rate: float | str = parameter("auto", "(0, inf)")
    schedule: str | Schedule = "auto"
    batch_size: int | None = parameter(None, "1, 2, ...")
    shuffle: bool = True
    max_iter: int = parameter(10_000, "1, 2, ...")
    tol: float | None = parameter(1e-3, "(0, inf)", None)
    random_state: Seed = None
    verbose: int = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, d) and y of shape (n,)."""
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
        X, origin = centre_if(self.learning_rate == "auto", X)
        # A constant column only repeats the bias, and would slow the descent.
        varies = X.max(axis=0) > X.min(axis=0)
        X = np.column_stack([np.where(varies, X, 0.0), np.ones(len(X))])
        w = np.append(np.zeros(len(origin)), np.median(y))
        size = min(len(X), int(self.batch_size or len(X)))
        bound = stability_bound(X, loss, optimizer, size)
        if self.schedule == "auto" and bound is not None:
            schedule = ConstantRate()
        if self.learning_rate == "auto":
            eta = safe_rate(X, y, loss, optimizer, size)
        else:
            eta = float(self.learning_rate)

        with reporting_overflow("learning_rate", self.learning_rate):
            losses, last_eta, is_done = _descend(
                X, y, w, eta, size, loss, optimizer, schedule, self
            )
        if not is_done:
            self._report_unfinished(losses, last_eta, bound)
        self.coef_, self.intercept_ = w[:-1], float(w[-1] - w[:-1] @ origin)
        self.learning_rate_ = eta
        self.loss_curve_, self.n_iter_ = np.array(losses[1:]), len(losses) - 1
        return self

    def _report_unfinished(
        self, losses: list[float], eta: float, bound: float | None
    ) -> None:
        """Raise if the descent was diverging, and warn if it was only slow."""
        fail = partial(diverged, "learning_rate", self.learning_rate)
        if bound is not None and eta > bound:
            raise fail(f"only rates below {bound:.6g} are stable")
        first, last = losses[0], losses[-1]
        if last > _DIVERGED_LOSS_RATIO * abs(first):
            raise fail(f"the loss rose from {first:.3g} to {last:.3g}")
        if self.tol is not None:
            warn(
                "Gradient descent had not reached the minimum after "
                f"max_iter={self.max_iter} epochs. Scale the features with "
                "StandardScaler, raise max_iter or tol, or change the "
                "learning rate or its schedule.",
                ConvergenceWarning,
            )


def _descend(
    X: Floats,
    y: Floats,
    w: Floats,
    first_eta: float,
    batch_size: int,
    loss: Loss,
    optimizer: Optimizer,
    schedule: Schedule,
    model: GradientDescentRegressor,
) -> tuple[list[float], float, bool]:
    """Run epochs; return the losses, the last rate, and whether w arrived."""
    optimizer.reset()
    rng = random_generator(model.random_state) if model.shuffle else None
    Q, slack = score_basis(X), (model.tol or 0) * spread(y)
    losses, epochs = [float(loss.value(y, X @ w).mean())], int(model.max_iter)
    with progress_bar(epochs, model.verbose, "epoch") as advance:
        for epoch in range(1, epochs + 1):
            eta = first_eta * schedule.factor(epoch - 1, losses[-1])
            descend_one_epoch(X, y, w, eta, batch_size, rng, loss, optimizer)
            score = X @ w
            losses.append(finite_loss(loss.value(y, score).mean()))
            advance(loss=losses[-1], rate=eta)
            is_due = epoch % _EPOCHS_BETWEEN_TESTS == 0 or epoch == epochs
            if is_due and model.tol and is_optimal(Q, y, score, loss, slack):
                return losses, eta, True
    return losses, eta, False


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


def stability_bound(
    X: Floats, loss: Loss, optimizer: Optimizer, batch_size: int
) -> float | None:
    """Return the rate past which descent diverges, where theory gives one."""
    if type(loss) is not SquaredError or batch_size < len(X):
        return None
    if type(optimizer) is SGD:
        return 2 / largest_curvature(X)
    if type(optimizer) is Momentum:
        return 2 * (1 + optimizer.beta) / largest_curvature(X)
    return None


def safe_rate(
    X: Floats, y: Floats, loss: Loss, optimizer: Optimizer, batch_size: int
) -> float:
    """Return 1/λmax, adjusted for the batch size, optimiser and loss."""
    curvature = largest_curvature(X)
    if batch_size < len(X):
        # One row x adds up to 2‖x‖²/size to the curvature of its batch.
        curvature += 2 * (X**2).sum(axis=1).max() / batch_size
        if isinstance(optimizer, Momentum):
            # The velocity applies each batch's noise 1/(1 − β) times over.
            curvature /= 1 - optimizer.beta
    residual = spread(y) or 1.0
    if isinstance(optimizer, RMSprop | Adam):
        # They move each weight by about η, whatever the size of its gradient.
        return float(residual / curvature)
    # The absolute error's derivative is ±1 in any units of y. Compare each
    # loss with the squared error at a typical residual, so that steps scale.
    return float(2 * residual / typical_slope(y, loss) / curvature)


def typical_slope(y: Floats, loss: Loss) -> float:
    """Return the size of the loss's derivative at a typical residual."""
    residual = spread(y) or 1.0
    middle = np.median(y, keepdims=True)
    slope = np.abs(loss.gradient(middle, middle + residual)).item()
    return slope or 2 * residual  # a loss that is flat there sets no scale


def spread(y: Floats) -> float:
    """Return a typical distance of y from its median, ignoring outliers."""
    distances = np.abs(y - np.median(y))
    off_median = distances[distances > 0]
    return float(np.median(off_median)) if off_median.size else 0.0


def score_basis(X: Floats) -> Floats:
    """Return orthonormal columns that span every possible Xw + b."""
    root_n = np.sqrt(len(X))
    centred, means = centre(X)
    U = scaled_svd(centred, root_n * np.abs(means))[0]
    return np.column_stack([U, np.ones(len(X)) / root_n])


def is_optimal(
    Q: Floats, y: Floats, score: Floats, loss: Loss, slack: float
) -> bool:
    """Return True if moving each score by at most `slack` zeroes the gradient.

    A small gradient proves nothing when the features differ in scale, and that
    of the absolute error does not even shrink near the minimum. This test
    depends on neither the features' units nor a smooth loss.

    The gradient is zero when Qᵀu = 0, where Q is the `score_basis` and u
    holds each row's derivative. Moving a score lets its derivative take any
    value in a range, so we search those ranges for such a u. The search can
    miss one, which costs more epochs but never accepts a wrong fit.
    """
    below = loss.gradient(y, score - slack)
    above = loss.gradient(y, score + slack)
    u, room = (above + below) / 2, np.abs(above - below) / 2
    negligible = CUTOFF * np.abs(Q.T) @ np.abs(u)
    while True:
        gradient = Q.T @ u
        if (np.abs(gradient) > np.abs(Q.T) @ room + negligible).any():
            return False
        # Cancel the gradient with the least use of the room in the ranges.
        free = np.flatnonzero(room)
        effect = Q[free].T * room[free]
        shift = np.linalg.lstsq(effect, -gradient)[0]
        left_over = np.linalg.norm(gradient + effect @ shift)
        if left_over > np.linalg.norm(negligible):
            return False
        outside = np.abs(shift) > 1
        if not outside.any():
            return True
        # Pin the rows that left their range to its end, and try again.
        pinned = free[outside]
        u[pinned] += np.sign(shift[outside]) * room[pinned]
        room[pinned] = 0
