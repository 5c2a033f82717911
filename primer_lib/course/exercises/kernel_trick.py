"""The exercises of the chapter on the kernel trick."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    measurements,
    numbers,
    pick,
    solved_dual,
    whole_numbers,
)
from primer_lib.kernels import linear_kernel, rbf_kernel, sigmoid_kernel
from primer_lib.svm import classification_problem, solve


def quadratic_features(X: Floats) -> Floats:
    return weighted_monomials(X, np.sqrt(2), np.sqrt(2))


def weighted_monomials(X: Floats, linear: float, cross: float) -> Floats:
    x1, x2 = X.T
    monomials = np.column_stack([x1**0, x1, x2, x1**2, x1 * x2, x2**2])
    return monomials * [1, linear, linear, 1, cross, 1]


def kernel_scores(
    K: Floats, K_new: Floats, y: Floats, alpha: Floats, C: float
) -> Floats:
    s = np.argmax((alpha > 0) & (alpha < C))
    return y[s] + (K_new - K[s]) @ (alpha * y)


def anchored(choose: Callable, sign: int = 1) -> Callable:
    """Return scores whose offset is averaged over the rows of a wrong rule."""

    def scores(
        K: Floats, K_new: Floats, y: Floats, alpha: Floats, C: float
    ) -> Floats:
        wanted = y - K @ (alpha * y)
        return K_new @ (alpha * y) + sign * wanted[choose(alpha, C)].mean()

    return scores


def free_rows(alpha: Floats, C: float) -> np.ndarray:
    return (alpha > 0) & (alpha < C)


def solved(x: list[float], y: list[int], C: float) -> tuple:
    """Return the arguments of `kernel_scores` for an RBF machine on a line."""
    rows, queries = np.array(x)[:, None], np.array([[0.5], [2.5]])
    K, signs = rbf_kernel(rows, gamma=0.3), np.array(y, dtype=float)
    alpha = solve(classification_problem(K, signs, C), tol=1e-9).alpha
    return K, rbf_kernel(queries, rows, gamma=0.3), signs, alpha, C


def distances_to_centre(K: Floats) -> Floats:
    return K.diagonal() - 2 * K.mean(axis=1) + K.mean()


def is_kernel_matrix(K: Floats) -> bool:
    eigenvalues = np.linalg.eigvalsh(K)
    return bool(eigenvalues.min() >= -1e-10 * np.abs(eigenvalues).max())


def is_clear_lead(right_a: Floats, right_b: Floats) -> bool:
    return lead_exceeds(right_a - right_b, 2 / np.sqrt(len(right_a)))


def lead_exceeds(lead: Floats, deviations: float) -> bool:
    return bool(lead.mean() > deviations * lead.std(ddof=1))


def outcomes(both: int, only_a: int, only_b: int, neither: int) -> tuple:
    """Return two models' marks, 1 or 0, on rows of these four kinds."""
    counts = [both, only_a, only_b, neither]
    return np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)


LINE = np.array([[1.0], [2], [3]])
PLANE = np.array([[1.0, 2], [0, -1], [3, 1], [-2, 4]])


def random_plane(rng: Generator) -> tuple:
    return (measurements(rng, count(rng, 1, 8), 2),)


def random_machine(rng: Generator) -> tuple | None:
    X, y, alpha, _, C = solved_dual(rng, [0, 0.25, 0.5, 0.75, 1])
    queries = numbers(rng, count(rng, 1, 6), X.shape[1])
    case = X @ X.T, queries @ X.T, y, alpha, C
    return case if free_rows(alpha, C).any() else None


def random_kernel(rng: Generator) -> tuple:
    X = measurements(rng, count(rng, 1, 9), count(rng, 1, 4))
    return (X @ X.T,)


def random_symmetric(rng: Generator) -> tuple | None:
    """Draw dot products, and perhaps take a little off along one direction."""
    n = count(rng, 1, 8)
    X, v = whole_numbers(rng, n, count(rng, 1, 8)), whole_numbers(rng, n)
    K = X @ X.T - pick(rng, 0, 0, 0.01, 0.1, 2) * np.outer(v, v)
    eigenvalues = np.linalg.eigvalsh(K)
    # How much to allow for rounding is the reader's choice.
    if 1e-14 < -eigenvalues[0] / max(eigenvalues[-1], 1) < 1e-4:
        return None
    return (pick(rng, 0.01, 1, 1, 1e13) * K,)


def random_marks(rng: Generator) -> tuple | None:
    """Draw marks, most of them with a lead of nearly two standard errors."""
    n = count(rng, 5, 60)
    kinds = rng.multinomial(n, rng.dirichlet([2, 2, 1, 1]))
    right_a, right_b = rng.permutation(outcomes(*kinds), axis=1)
    lead = right_a - right_b
    error = lead.std(ddof=1) / np.sqrt(n)
    distance = abs(lead.mean() - 2 * error)
    is_close = distance < pick(rng, 0.1, 0.1, 0.3) * error
    is_wanted = is_close or rng.random() < 0.03
    return (right_a, right_b) if is_wanted and distance > 1e-9 else None


EXERCISES = [
    Exercise(
        "quadratic_features",
        quadratic_features,
        cases=[(np.array([[2.0, 3]]),), (PLANE,)],
        random_case=random_plane,
        mistakes={
            "These are the bare monomials. Expand (1 + x·x′)²: three of its "
            "terms have a factor of 2.": lambda X: weighted_monomials(X, 1, 1),
            "A weight appears in both φ(x) and φ(x′), so it is squared. A "
            "factor of 2 in the kernel needs √2 in the feature.": (
                lambda X: weighted_monomials(X, 2, 2)
            ),
            "The terms x₁x₁′ and x₂x₂′ also appear twice in the square.": (
                lambda X: weighted_monomials(X, 1, np.sqrt(2))
            ),
            "The term x₁x₂x₁′x₂′ also appears twice in the square.": (
                lambda X: weighted_monomials(X, np.sqrt(2), 1)
            ),
            "The constant feature is missing.": (
                lambda X: quadratic_features(X)[:, 1:]
            ),
        },
    ),
    Exercise(
        "kernel_scores",
        kernel_scores,
        cases=[
            solved([0, 1, 3], [-1, -1, 1], C=10),
            solved([1, 0, 1.5, 2, 4], [1, -1, -1, 1, 1], C=2),
            solved([0.5, 0, 1, 2, 3], [-1, -1, -1, 1, 1], C=50),
        ],
        random_case=random_machine,
        mistakes={
            "The offset is missing. Subtract the kernel sum of a free support "
            "vector, and add its label.": anchored(free_rows, sign=0),
            "The offset has the wrong sign.": anchored(free_rows, sign=-1),
            "A row with α = C need not be on its margin. Choose one with "
            "0 < α < C.": anchored(lambda alpha, C: np.argmax(alpha > 0)),
            "The offset is averaged over all support vectors. Only those with "
            "α < C are sure to be on their margins.": (
                anchored(lambda alpha, C: alpha > 0)
            ),
            "A row with α = 0 need not be on its margin. Choose one with "
            "0 < α < C.": anchored(lambda alpha, C: np.argmax(alpha < C)),
            "The labels are missing from the sums. Row i has weight αᵢyᵢ.": (
                lambda K, K_new, y, alpha, C: kernel_scores(
                    K * y, K_new * y, y, alpha, C
                )
            ),
        },
        # Any free row will do, and they agree only as well as α is solved.
        atol=1e-6,
    ),
    Exercise(
        "distances_to_centre",
        distances_to_centre,
        cases=[
            (linear_kernel(LINE[:2]),),
            (linear_kernel(PLANE),),
            (rbf_kernel(PLANE, gamma=0.1),),
        ],
        random_case=random_kernel,
        mistakes={
            "The centre's own squared length is missing. It is the mean of "
            "all of K.": lambda K: distances_to_centre(K) - K.mean(),
            "The centre's squared length is the mean of all of K, not of its "
            "diagonal.": (
                lambda K: distances_to_centre(K) - K.mean() + K.trace() / len(K)
            ),
            "The cross term needs its factor of 2.": (
                lambda K: distances_to_centre(K) + K.mean(axis=1)
            ),
            "These are the distances. Return their squares.": (
                lambda K: np.sqrt(distances_to_centre(K))
            ),
        },
    ),
    Exercise(
        "is_kernel_matrix",
        is_kernel_matrix,
        cases=[
            (sigmoid_kernel(LINE[:2], gamma=1, coef0=0),),
            (np.array([[2.0, -1], [-1, 2]]),),
            (np.zeros((2, 2)),),
            (rbf_kernel(LINE),),
            # Every pair of these rows is possible, but not all three at once.
            (np.array([[1, 0.9, 0], [0.9, 1, 0.9], [0, 0.9, 1]]),),
            # Two negative eigenvalues make a positive determinant.
            (np.array([[1.0, 2, 2], [2, 1, 2], [2, 2, 1]]),),
            # Of rank 2, so rounding leaves eigenvalues on both sides of zero.
            (linear_kernel(np.arange(16.0).reshape(8, 2) * 1e4 / 7),),
            # A negative eigenvalue that is small, but no rounding error.
            (np.array([[1.0, 2], [2, 1]]) / 1e5,),
        ],
        random_case=random_symmetric,
        planted_bug=lambda K: bool(np.all(K >= 0)),
        mistakes={
            "A diagonal with no negative entry is necessary, but not enough. "
            "Look at the eigenvalues.": lambda K: bool(K.diagonal().min() >= 0),
            "The determinant is the product of the eigenvalues, so two "
            "negative ones hide each other. Look at the least.": (
                lambda K: bool(np.linalg.det(K) >= -1e-10)
            ),
            "An eigenvalue may be zero, and rounding may make it slightly "
            "negative. Allow a tiny share of the largest.": (
                lambda K: bool(np.linalg.eigvalsh(K).min() >= 0)
            ),
            "Semidefinite allows eigenvalues of zero, give or take rounding.": (
                lambda K: bool(np.linalg.eigvalsh(K).min() > 0)
            ),
            "A fixed allowance for rounding is too much when K is small. "
            "Allow a tiny share of the largest eigenvalue.": (
                lambda K: bool(np.linalg.eigvalsh(K).min() >= -1e-3)
            ),
        },
    ),
    Exercise(
        "is_clear_lead",
        is_clear_lead,
        cases=[
            outcomes(6, 2, 0, 2),
            outcomes(6, 0, 0, 4),
            outcomes(2, 7, 0, 1),
            outcomes(2, 0, 7, 1),
            outcomes(24, 8, 0, 8),
            outcomes(20, 6, 4, 10),
            outcomes(4, 4, 0, 2),
            outcomes(5, 3, 0, 2),
            outcomes(5, 3, 0, 3),
        ],
        random_case=random_marks,
        planted_bug=lambda a, b: lead_exceeds(a - b, 2 / len(a)),
        mistakes={
            "This is the spread of one row's lead. The mean of n rows varies "
            "less, by a factor of √n.": lambda a, b: lead_exceeds(a - b, 2),
            "The lead must exceed two standard errors, not one.": (
                lambda a, b: lead_exceeds(a - b, 1 / np.sqrt(len(a)))
            ),
            "The two models are tested on the same rows, so their errors are "
            "not independent. Use the spread of the differences.": (
                lambda a, b: (
                    np.mean(a - b)
                    > 2 * np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))
                )
            ),
            "A clear lead for B is not one for A. Keep the sign.": (
                lambda a, b: is_clear_lead(a, b) or is_clear_lead(b, a)
            ),
            "The bar is too high. The lead need only exceed two standard "
            "errors.": (lambda a, b: lead_exceeds(a - b, 3 / np.sqrt(len(a)))),
            "The lead must exceed two standard errors, not 1.96.": (
                lambda a, b: lead_exceeds(a - b, 1.96 / np.sqrt(len(a)))
            ),
            "The spread divides by n. Keep ddof=1, which divides by n − 1.": (
                lambda a, b: (
                    np.mean(a - b) > 2 * np.std(a - b) / np.sqrt(len(a))
                )
            ),
        },
    ),
]
