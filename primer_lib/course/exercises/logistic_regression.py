"""The exercises of the chapter on logistic and softmax regression."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.activations import log_sum_exp, one_hot, sigmoid, softmax
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    NUMPY_ALONE,
    count,
    does_the_work,
    linear_model,
    numbers,
    pick,
    whole_numbers,
)
from primer_lib.linear_model import logistic_objective


def logistic_gradient(
    X: Floats, y: Floats, w: Floats, b: float
) -> tuple[Floats, float]:
    return logistic_objective(X, y, w, b)[1:]


def gradient_from(X: Floats, error: Floats) -> tuple[Floats, float]:
    return X.T @ error / len(X), error.mean()


def true_scores(Z: Floats, labels: Integers) -> Floats:
    return (one_hot(labels, Z.shape[1]) * Z).sum(axis=1)


def softmax_loss(Z: Floats, labels: Integers) -> float:
    return float(np.mean(log_sum_exp(Z) - true_scores(Z, labels)))


def unshifted_loss(Z: Floats, labels: Integers) -> float:
    return np.mean(np.log(np.exp(Z).sum(axis=1)) - true_scores(Z, labels))


def class_probabilities(Z: Floats) -> Floats:
    return softmax(Z)


def normalised(powers: Floats) -> Floats:
    return powers / powers.sum(axis=1, keepdims=True)


def penalised_step(
    X: Floats, y: Floats, w: Floats, b: float, lam: float, eta: float
) -> tuple[Floats, float]:
    _, grad_w, grad_b = logistic_objective(X, y, w, b, lam)
    return w - eta * grad_w, b - eta * grad_b


def step_that_penalises_b(
    X: Floats, y: Floats, w: Floats, b: float, lam: float, eta: float
) -> tuple[Floats, float]:
    new_w, new_b = penalised_step(X, y, w, b, lam, eta)
    return new_w, new_b - eta * lam * b


MODELS = [
    (np.array([[1.0], [2]]), np.array([0.0, 1]), np.array([1.0]), 0.5),
    (
        np.array([[1.0, 0], [2, -1], [0, 3]]),
        np.array([1.0, 1, 0]),
        np.array([0.5, -1]),
        -2.0,
    ),
    (
        np.array([[0.0, 1], [1, 1], [-2, 0], [3, -1]]),
        np.array([0.0, 1, 0, 0]),
        np.array([-1.0, 2]),
        0.0,
    ),
]


def random_model(rng: Generator) -> tuple:
    X, w, b = linear_model(rng)
    return X, rng.integers(2, size=len(X)).astype(float), w, b


def random_step(rng: Generator) -> tuple:
    lam, eta = pick(rng, 0.0, 0.01, 0.3, 5.0), pick(rng, 0.05, 0.5, 2.0)
    return *random_model(rng), lam, eta


def random_scores(rng: Generator) -> tuple:
    """Draw rows that may be far from zero, far apart, and widely spread."""
    n, K = count(rng, 1, 8), count(rng, 2, 7)
    Z = pick(rng, 1, 1, 10) * numbers(rng, n, K)
    Z += pick(rng, 0, 3000) * whole_numbers(rng, n, 1, reach=2)
    Z += pick(rng, 0, 3000) * whole_numbers(rng, n, K, reach=1)
    return (Z,)


def random_labelled_scores(rng: Generator) -> tuple:
    (Z,) = random_scores(rng)
    return Z, rng.integers(Z.shape[1], size=len(Z))


EXERCISES = [
    Exercise(
        "logistic_gradient",
        logistic_gradient,
        cases=MODELS,
        random_case=random_model,
        mistakes={
            "The sign is flipped: the error is p − y. This is the gradient "
            "of the log-likelihood, which we would climb.": (
                lambda X, y, w, b: gradient_from(X, y - sigmoid(X @ w + b))
            ),
            "These are sums over the rows. Divide by n.": (
                lambda X, y, w, b: gradient_from(
                    X, len(X) * (sigmoid(X @ w + b) - y)
                )
            ),
            "The factor 2 belongs to squared error, not to cross-entropy.": (
                lambda X, y, w, b: gradient_from(
                    X, 2 * (sigmoid(X @ w + b) - y)
                )
            ),
            "The error uses the score z. It needs the probability σ(z).": (
                lambda X, y, w, b: gradient_from(X, X @ w + b - y)
            ),
            "The score lacks the bias b.": (
                lambda X, y, w, b: logistic_gradient(X, y, w, 0)
            ),
            "There is an extra factor p(1 − p). It has already cancelled "
            "against the derivative of the logarithm.": (
                lambda X, y, w, b: gradient_from(
                    X, ((p := sigmoid(X @ w + b)) - y) * p * (1 - p)
                )
            ),
        },
        ban=does_the_work("logistic_objective"),
    ),
    Exercise(
        "softmax_loss",
        softmax_loss,
        cases=[
            (np.array([[0.0, 1]]), np.array([0])),
            (np.array([[1.0, 2, 0], [0, -1, 3]]), np.array([1, 0])),
            (
                np.array([[1000.0, 0, 999], [-2000, -2001, -2002], [1, 2, 3]]),
                np.array([1, 0, 2]),
            ),
            (np.array([[3000.0, 0, -3000], [1, 2, 3]]), np.array([1, 0])),
        ],
        random_case=random_labelled_scores,
        mistakes={
            "The sign is flipped: the loss is minus the log-probability.": (
                lambda Z, labels: -softmax_loss(Z, labels)
            ),
            "This is the sum over the rows. Take the mean.": (
                lambda Z, labels: len(Z) * softmax_loss(Z, labels)
            ),
            "The mean runs over all n × K entries. Divide by n alone.": (
                lambda Z, labels: softmax_loss(Z, labels) / Z.shape[1]
            ),
            "exp overflows. Subtract each row's largest score first.": (
                unshifted_loss
            ),
            "Only the first term is shifted. Take the true class's score from "
            "the shifted row too, or add the shift back.": (
                lambda Z, labels: softmax_loss(Z, labels) - Z.max(axis=1).mean()
            ),
            "A probability rounds to 0, and its logarithm is infinite. Use "
            "log-sum-exp on the scores, and never form the probability.": (
                lambda Z, labels: (
                    -np.log(true_scores(softmax(Z), labels)).mean()
                )
            ),
            "Subtracting the row's mean still lets a score far above it "
            "overflow. Subtract the largest.": lambda Z, labels: unshifted_loss(
                Z - Z.mean(axis=1, keepdims=True), labels
            ),
        },
        ban=NUMPY_ALONE,
    ),
    Exercise(
        "class_probabilities",
        class_probabilities,
        cases=[
            (np.array([[0.0, 1]]),),
            (np.array([[800.0, 801, 799]]),),
            (np.array([[900.0, 0, 902], [-900, -901, -903]]),),
            (np.array([[2000.0, 1999, -2000]]),),
        ],
        random_case=random_scores,
        planted_bug=lambda Z: normalised(np.exp(Z)),
        mistakes={
            "One shift serves the whole table, so a row of low scores "
            "becomes 0 / 0. Shift each row by its own largest score.": (
                lambda Z: normalised(np.exp(Z - Z.max()))
            ),
            "The shift is each column's largest score, which changes the "
            "probabilities. Take the maximum along axis=1.": (
                lambda Z: normalised(np.exp(Z - Z.max(axis=0)))
            ),
            "Subtracting the smallest score leaves large ones to overflow. "
            "Subtract the largest.": (
                lambda Z: normalised(np.exp(Z - Z.min(axis=1, keepdims=True)))
            ),
            "Subtracting the row's mean still lets a score far above it "
            "overflow. Subtract the largest.": lambda Z: normalised(
                np.exp(Z - Z.mean(axis=1, keepdims=True))
            ),
            "Dividing the scores changes the probabilities. Only a shift "
            "leaves them as they are.": lambda Z: normalised(
                np.exp(Z / Z.max(axis=1, keepdims=True))
            ),
        },
        ban=Ban(
            ["*softmax", "*.Softmax.*"],
            "The exercise is to mend this function without calling softmax.",
        ),
    ),
    Exercise(
        "penalised_step",
        penalised_step,
        cases=[
            (*model, lam, eta)
            for model, lam, eta in zip(
                MODELS, [0.5, 2.0, 0.1], [0.1, 0.25, 1.0], strict=True
            )
        ],
        random_case=random_step,
        planted_bug=lambda X, y, w, b, lam, eta: penalised_step(
            X, y, w, b, -lam, eta
        ),
        mistakes={
            "The whole step now goes uphill. Only one term was wrong.": (
                lambda X, y, w, b, lam, eta: penalised_step(
                    X, y, w, b, lam, -eta
                )
            ),
            "The penalty has gone altogether. It should shrink w.": (
                lambda X, y, w, b, lam, eta: penalised_step(X, y, w, b, 0, eta)
            ),
            "The penalty is twice too strong: (λ/2)‖w‖² has gradient λw.": (
                lambda X, y, w, b, lam, eta: penalised_step(
                    X, y, w, b, 2 * lam, eta
                )
            ),
            "The bias is penalised too. Spare it.": step_that_penalises_b,
        },
    ),
]
