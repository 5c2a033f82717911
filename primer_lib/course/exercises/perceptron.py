"""The exercises of the chapter on the perceptron."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    grouping,
    linear_model,
    pick,
    whole_numbers,
)
from primer_lib.linear_model import perceptron_steps

Neuron = tuple[Floats, float]

GATES = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
AND = np.array([0, 0, 0, 1])


def moved(x: Floats, w: Floats, b: float, size: float) -> Neuron:
    return w + size * x, b + size


def perceptron_update(
    x: Floats, y: int, w: Floats, b: float, eta: float
) -> Neuron:
    return moved(x, w, b, eta * (y - int(w @ x + b >= 0)))


def margins(X: Floats, y: Integers, w: Floats, b: float) -> Floats:
    return (2 * y - 1) * (X @ w + b) / np.sqrt(w @ w + b**2)


def radius(X: Floats) -> float:
    return np.sqrt((X**2).sum(axis=1).max() + 1)


def mistake_bound(X: Floats, y: Integers, w: Floats, b: float) -> float:
    gamma = margins(X, y, w, b).min()
    return (radius(X) / gamma) ** 2 if gamma > 0 else np.inf


def candidates(X: Floats, y: Integers, epochs: int) -> list[Neuron]:
    return [(s.w, s.b) for s in perceptron_steps(X, y, max_epochs=epochs)]


def fewest_wrong(
    X: Floats,
    y: Integers,
    neurons: list[Neuron],
    fires: Callable = np.greater_equal,
) -> Neuron:
    wrong = [np.sum(fires(X @ w + b, 0) != y) for w, b in neurons]
    return neurons[np.argmin(wrong)]


def pocket(X: Floats, y: Integers, epochs: int) -> Neuron:
    return fewest_wrong(X, y, candidates(X, y, epochs))


def train_neuron(X: Floats, y: Integers, epochs: int) -> Neuron:
    return candidates(X, y, epochs)[-1]


def train_wrongly(
    X: Floats,
    y: Integers,
    epochs: int,
    *,
    fires: Callable = np.greater_equal,
    bias_change: Callable = lambda label, error: error,
) -> Neuron:
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y, strict=True):
            if error := label - int(fires(w @ x + b, 0)):
                w, b = w + error * x, b + bias_change(label, error)
    return w, b


def random_update(rng: Generator) -> tuple:
    d, unit = count(rng, 1, 5), pick(rng, 1, 0.25, 2**-10)
    x, w = whole_numbers(rng, d) / 2, unit * whole_numbers(rng, d)
    b = pick(rng, -w @ x, unit * whole_numbers(rng), unit * whole_numbers(rng))
    return x, pick(rng, 0, 1), w, float(b), pick(rng, 0.1, 0.5, 1.0, 3.0)


def random_hyperplane(rng: Generator) -> tuple | None:
    X, w, b = linear_model(rng)
    X *= pick(rng, 0.1, 1, 10)
    z = X @ w + b
    y = (z > 0).astype(int)
    if rng.random() < 0.25:
        y[rng.integers(len(y))] ^= 1
    # Rounding would decide the side of a row that lies on the hyperplane.
    return (X, y, w, b) if np.abs(z).min() > 1e-4 else None


def random_training(rng: Generator) -> tuple:
    n = count(rng, 3, 9)
    X = whole_numbers(rng, n, count(rng, 1, 3)) / pick(rng, 1, 2)
    return X, grouping(rng, n, 2), count(rng, 1, 6)


EXERCISES = [
    Exercise(
        "perceptron_update",
        perceptron_update,
        cases=[
            (np.array([2.0]), 1, np.array([-1.0]), 0.5, 0.5),
            (np.array([3.0]), 1, np.array([2.0]), -1.0, 1.0),
            (np.array([1.0]), 0, np.array([2.0]), -3.0, 1.0),
            (np.array([0.0, 1]), 0, np.array([1.0, 1]), -1.0, 1.0),
            (np.array([1.0, 1]), 1, np.array([2.0, 1]), -3.0, 1.0),
            (np.array([1.0, -2]), 0, np.array([3.0, 1]), 2.0, 0.25),
            (np.array([1.0, 4]), 0, np.array([1.0, -1]), 1.0, 2.0),
            (np.array([1.0, 2]), 1, np.array([2.0, -1]), -1e-7, 1.0),
        ],
        random_case=random_update,
        mistakes={
            "The sign is flipped: the error is y − ŷ.": (
                lambda x, y, w, b, eta: perceptron_update(x, y, w, b, -eta)
            ),
            "A score of exactly 0 is treated as class 0. Use z ≥ 0.": (
                lambda x, y, w, b, eta: moved(
                    x, w, b, eta * (y - int(w @ x + b > 0))
                )
            ),
            "The error uses the score z. Use the prediction ŷ, 0 or 1.": (
                lambda x, y, w, b, eta: moved(x, w, b, eta * (y - w @ x - b))
            ),
            "The learning rate η is missing.": (
                lambda x, y, w, b, eta: perceptron_update(x, y, w, b, 1)
            ),
            "The score leaves out the bias: z = w·x + b.": (
                lambda x, y, w, b, eta: moved(
                    x, w, b, eta * (y - int(w @ x >= 0))
                )
            ),
            "The bias moves without the learning rate η.": (
                lambda x, y, w, b, eta: (
                    perceptron_update(x, y, w, b, eta)[0],
                    perceptron_update(x, y, w, b, 1)[1],
                )
            ),
            "The bias never changes. It moves by η(y − ŷ).": (
                lambda x, y, w, b, eta: (
                    perceptron_update(x, y, w, b, eta)[0],
                    b,
                )
            ),
            "The weights move even when the prediction is right.": (
                lambda x, y, w, b, eta: moved(x, w, b, eta * (2 * y - 1))
            ),
        },
    ),
    Exercise(
        "mistake_bound",
        mistake_bound,
        cases=[
            (np.array([[1.0], [4]]), np.array([0, 1]), np.array([1.0]), -2.0),
            (GATES, AND, np.array([2.0, 2]), -3.0),
            (GATES, AND, np.array([4.0, 2]), -5.5),
            # A row lies on the hyperplane, exactly, however u is computed.
            (np.array([[1.0], [4]]), np.array([0, 1]), np.array([1.0]), -1.0),
            (np.array([[1.0], [4]]), np.array([1, 0]), np.array([-1.0]), 1.0),
            (GATES, AND, np.array([2.0, 2]), -1.0),
        ],
        random_case=random_hyperplane,
        mistakes={
            "This is R/γ. The bound is its square.": (
                lambda X, y, w, b: np.sqrt(mistake_bound(X, y, w, b))
            ),
            "R leaves out the constant 1 that is folded into each row.": (
                lambda X, y, w, b: (
                    mistake_bound(X, y, w, b) * (1 - 1 / radius(X) ** 2)
                )
            ),
            "(w, b) has not been scaled to length 1.": (
                lambda X, y, w, b: mistake_bound(X, y, w, b) / (w @ w + b**2)
            ),
            "The margin is divided by ‖w‖. Divide by the length of (w, b).": (
                lambda X, y, w, b: (
                    mistake_bound(X, y, w, b) * (w @ w) / (w @ w + b**2)
                )
            ),
            "The bias is not folded in. It counts in the length of u, and "
            "the constant 1 counts in R.": (
                lambda X, y, w, b: (
                    mistake_bound(X, y, w, b)
                    * (1 - 1 / radius(X) ** 2)
                    * (w @ w)
                    / (w @ w + b**2)
                )
            ),
            "This finds no bound even when the classes are separated. Turn "
            "the labels into signs, 2y − 1, before taking the margin.": (
                lambda X, y, w, b: np.inf
            ),
            "A row on the wrong side has a negative margin, and then there "
            "is no bound. Keep the sign, and test it.": (
                lambda X, y, w, b: (
                    (radius(X) / np.abs(margins(X, y, w, b)).min()) ** 2
                )
            ),
        },
    ),
    Exercise(
        "pocket",
        pocket,
        cases=[
            (np.array([[1.0], [2], [3]]), np.array([1, 0, 1]), 2),
            (GATES, AND, 10),
            (np.arange(-2.0, 4)[:, None], np.array([0, 0, 1, 1, 1, 0]), 4),
        ],
        random_case=random_training,
        mistakes={
            "These are the last weights. Keep the best ones.": train_neuron,
            "Of equally good weights, this keeps the latest. Replace the "
            "pocket only by strictly better ones.": (
                lambda X, y, epochs: fewest_wrong(
                    X, y, candidates(X, y, epochs)[::-1]
                )
            ),
            "These weights get the most rows wrong, not the fewest.": (
                lambda X, y, epochs: fewest_wrong(
                    X, 1 - y, candidates(X, y, epochs)
                )
            ),
            "The count treats a score of exactly 0 as class 0. Use z ≥ 0.": (
                lambda X, y, epochs: fewest_wrong(
                    X, y, candidates(X, y, epochs), np.greater
                )
            ),
        },
    ),
    Exercise(
        "train_neuron",
        train_neuron,
        cases=[
            (GATES, AND, 10),
            (GATES, np.array([0, 1, 1, 1]), 10),
            (GATES, np.array([1, 1, 1, 0]), 2),
        ],
        random_case=random_training,
        planted_bug=partial(
            train_wrongly,
            fires=np.greater,
            bias_change=lambda label, error: label,
        ),
        mistakes={
            "The bias is right now, but one bug is left. What does the code "
            "predict when z is exactly 0?": partial(
                train_wrongly, fires=np.greater
            ),
            "The prediction is right now, but one bug is left. Can the bias "
            "ever fall?": partial(
                train_wrongly, bias_change=lambda label, error: label
            ),
            "The bias moves the wrong way: add y − ŷ to it.": partial(
                train_wrongly, bias_change=lambda label, error: -error
            ),
        },
        ban=does_the_work("Perceptron", "perceptron_steps"),
    ),
]
