"""The perceptron: a neuron that learns by correcting its mistakes."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from primer_lib._base import Classifier
from primer_lib._numerics import flat_if_single
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import progress_bar
from primer_lib._typing import ArrayLike, Floats, Integers, Labels, Seed
from primer_lib._validation import checked, parameter, random_generator, warn

# A fit can take millions of steps, so the history keeps only its opening.
_HISTORY_STEPS = 1_000  # for each neuron
_HISTORY_WEIGHTS = 1_000_000  # for all neurons together: 8 MB
# Rows scored at once. Those after a mistake are wasted, so more do not help.
_BLOCK = 16
_OVERFLOW = (
    "The perceptron's score w·x + b overflowed. Scale the features, for "
    "example with StandardScaler, or lower the learning rate eta0."
)


class PerceptronStep(NamedTuple):
    """One visit to one row: a line of the table that one writes by hand."""

    epoch: int
    """The pass through the data, counted from 1."""
    row: int
    """The index in X of the row that was visited."""
    z: float
    """The row's score, before any update."""
    y_hat: int
    """The prediction: 1 if z ≥ 0, otherwise 0."""
    error: int
    """y − ŷ, which is 0 if the prediction was right, otherwise ±1."""
    w: Floats
    """The weights after the visit, shape (d,)."""
    b: float
    """The bias after the visit."""


def _require_bits(y: Floats, **_: Any) -> None:
    if not np.isin(y, [0, 1]).all():
        raise ValueError("y must hold labels that are each 0 or 1.")


@checked(_require_bits, X="n d", y="n", eta="(0, inf)")
def perceptron_steps(
    X: Floats,
    y: Integers,
    eta: float = 1.0,
    max_epochs: int = 1000,
    rng: np.random.Generator | None = None,
) -> Iterator[PerceptronStep]:
    """Run the perceptron rule from w = 0, b = 0, and yield every step.

    Each row x is predicted as ŷ = 1 if w·x + b ≥ 0, otherwise 0, and then::

        w ← w + η(y − ŷ)x,    b ← b + η(y − ŷ)

    `Perceptron` runs this for its `history_`. For the whole fit it has a fast
    twin, which a test holds to the same weights.

    Args:
        X: The rows, shape (n, d).
        y: Their labels, each 0 or 1, shape (n,).
        eta: The learning rate η.
        max_epochs: Stop after this many epochs, if none is free of mistakes.
        rng: Shuffles the rows for each epoch. None visits them in order.
    """
    n, d = X.shape
    w, b = np.zeros(d), 0.0
    for epoch in range(1, max_epochs + 1):
        mistakes = 0
        for i in range(n) if rng is None else rng.permutation(n).tolist():
            z = float(w.dot(X[i])) + b
            y_hat = 1 if z >= 0 else 0
            error = int(y[i]) - y_hat
            if error != 0:
                # Not +=, which would rewrite the w of steps already yielded.
                w = w + eta * error * X[i]
                b = b + eta * error
                mistakes += 1
            yield PerceptronStep(epoch, i, z, y_hat, error, w, b)
        if mistakes == 0:
            return


@dataclass(eq=False, repr=False, kw_only=True)
class Perceptron(Classifier):
    """A linear classifier that changes its weights only after a mistake.

    With two classes it is one neuron, which predicts `classes_[1]` where
    w·x + b ≥ 0. With more, each class has a neuron that learns to tell it
    from the rest, and the highest score wins (of equal ones, the first).
    Below, k is the number of neurons.

    A neuron stops after its first epoch without a mistake. There is such an
    epoch only if its two sides are linearly separable.

    Args:
        eta0: The learning rate η. Since training starts from zero, it scales
            w and b and, rounding aside, changes no prediction.
        max_iter: The most epochs to run. If the last one still has a mistake,
            `fit` warns and keeps the weights that it has reached.
        shuffle: Whether to visit the rows in a new random order each epoch.
        random_state: The seed or generator for shuffling.
        verbose: Whether to show a progress bar for each neuron, with the
            mistakes of its last epoch.

    Attributes:
        coef_: The weights, shape (k, d).
        intercept_: The biases, shape (k,).
        classes_: The labels, sorted.
        n_iter_: The most epochs that any neuron ran, its clean one included.
        mistakes_: For each neuron, an array of the number of mistakes, and
            so of updates, in each of its epochs.
        history_: For each neuron, a list with a `PerceptronStep` for each of
            its first 1,000 visits to a row; fewer if k × d is over 1,000, so
            that it holds at most a million weights. `perceptron_steps` yields
            the whole of a longer run.

    Differences from scikit-learn:
        A score of exactly 0 predicts `classes_[1]`, in training and in
        `predict`. scikit-learn predicts `classes_[0]` there, and in training
        counts it as a mistake for either class. So a tool that tests
        `decision_function(X) > 0` disagrees with `predict` on rows that lie
        exactly on the boundary, and only on those.

        `shuffle` is False by default, so that a fit can be followed by hand.

        There is no `tol`: training stops at a clean epoch, not when a loss
        levels off, so classes that overlap take all `max_iter` epochs.

        `mistakes_` and `history_` are ours alone.
    """

    eta0: float = parameter(1.0, "(0, inf)")
    max_iter: int = parameter(1000, "1, 2, ...")
    shuffle: bool = False
    random_state: Seed = 0
    verbose: int = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, shape (n, d), and their labels y."""
        rows, class_index = self._training_data(X, y)
        self._require_two_classes()
        rng = random_generator(self.random_state) if self.shuffle else None
        eta, epochs = float(self.eta0), int(self.max_iter)

        rows = np.ascontiguousarray(rows)
        n_classes = len(self.classes_)
        positives = [1] if n_classes == 2 else list(range(n_classes))
        weights_per_step = len(positives) * rows.shape[1]
        kept = min(_HISTORY_STEPS, _HISTORY_WEIGHTS // weights_per_step)
        runs = []
        for positive in positives:
            bits = (class_index == positive).astype(np.intp)
            # With a copy of the generator, it meets the rows in the same order.
            steps = perceptron_steps(
                rows, bits, eta, epochs, copy.deepcopy(rng)
            )
            with (
                np.errstate(over="ignore", invalid="ignore"),
                progress_bar(epochs, self.verbose, "epoch") as advance,
            ):
                w, b, mistakes = _train(rows, bits, eta, epochs, rng, advance)
                runs.append((w, b, mistakes, list(islice(steps, kept))))

        W, B, self.mistakes_, self.history_ = map(list, zip(*runs, strict=True))
        self.coef_, self.intercept_ = np.array(W), np.array(B)
        self.n_iter_ = max(map(len, self.mistakes_))
        unfinished = [mistakes[-1] > 0 for mistakes in self.mistakes_]
        if labels := self.classes_[positives][unfinished].tolist():
            listed = " or ".join(map(repr, labels))
            warn(
                f"The perceptron still made mistakes in its last epoch "
                f"(max_iter={self.max_iter}), telling class {listed} from the "
                "rest. The classes may not be linearly separable: then no "
                "number of epochs is enough, and LogisticRegression suits "
                "them better. If they are separable, standardise the features "
                "or raise max_iter.",
                ConvergenceWarning,
            )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return z = w·x + b: shape (n,) for two classes, otherwise (n, k)."""
        rows = np.ascontiguousarray(self._query_rows(X))
        # One dot product a row, as in training. A matrix product rounds
        # differently, and could move a row that training left on the boundary.
        with np.errstate(over="ignore", invalid="ignore"):
            z = np.vecdot(self.coef_, rows[:, np.newaxis]) + self.intercept_
        if not np.isfinite(z).all():
            raise ValueError(_OVERFLOW)
        return flat_if_single(z)

    def predict(self, X: ArrayLike) -> Labels:
        """Return the predicted label of each row of X, shape (n,)."""
        z = self.decision_function(X)
        winner = (z >= 0).astype(np.intp) if z.ndim == 1 else z.argmax(axis=1)
        return self.classes_[winner]


def _train(
    X: Floats,
    y: Integers,
    eta: float,
    max_epochs: int,
    rng: Any,
    advance: Callable,
) -> tuple[Floats, float, Integers]:
    """Return the last w and b of `perceptron_steps`, and each epoch's mistakes.

    The weights stand still between mistakes, so one product scores a block of
    rows. It takes a dot product for each row, and so rounds as they would.
    """
    n, w, b, mistakes = len(X), np.zeros(X.shape[1]), 0.0, list[int]()
    for _ in range(max_epochs):
        order = slice(None) if rng is None else rng.permutation(n)
        rows, labels, i, wrong = X[order], y[order].tolist(), 0, 0
        moves = rows if eta == 1 else eta * rows
        while i < n:
            for score in np.vecdot(rows[i : i + _BLOCK], w).tolist():
                if not math.isfinite(z := score + b):
                    raise ValueError(_OVERFLOW)
                error = labels[i] - (z >= 0)
                i += 1
                if error:  # the block's later scores are now out of date
                    w = w + moves[i - 1] if error > 0 else w - moves[i - 1]
                    b += eta * error
                    wrong += 1
                    break
        mistakes.append(wrong)
        advance(mistakes=wrong)
        if wrong == 0:
            break
    if not np.isfinite([*w, b]).all():
        raise ValueError(_OVERFLOW)
    return w, b, np.array(mistakes)
