"""The one dual problem of classification and regression, and two solvers."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import Floats, Labels
from primer_lib._validation import checked
from primer_lib.kernels import require_symmetric
from primer_lib.svm._matrices import Doubled, KernelMatrix

# Stands in for a curvature that is zero or negative, so the step hits a bound.
LEAST_CURVATURE = 1e-12


class DualProblem(NamedTuple):
    """Maximise Σᵢ pᵢαᵢ − ½ Σᵢⱼ αᵢαⱼ yᵢyⱼ Kᵢⱼ, with 0 ≤ α ≤ C and α·y = 0.

    Attributes:
        K: The inner products of the rows, of shape (n, n).
        y: Signs, −1 or +1, of shape (n,).
        C: The price of a unit of slack.
        p: The margin asked of each row, of shape (n,): 1 in classification.
    """

    K: KernelMatrix
    y: Floats
    C: float
    p: Floats


def _kernel_matrix(name: str, K: Any) -> KernelMatrix:
    matrix = valid.in_range(name, K)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise ValueError(f"{name} must be square; got shape {matrix.shape}.")
    require_symmetric(matrix)
    return matrix


_DUAL: dict[str, Any] = {"K": _kernel_matrix, "C": "(0, inf]"}


def _require_a_row_each(K: Floats, y: Floats, **_: Any) -> None:
    if len(y) != len(K):
        raise ValueError(
            f"y must hold {len(K)} numbers, one for each row of K."
        )


@checked(_require_a_row_each, **_DUAL, y=valid.both_signs)
def classification_problem(K: KernelMatrix, y: Floats, C: float) -> DualProblem:
    """Return the dual of a classifier, which asks each row for y f(x) ≥ 1.

    Args:
        K: The symmetric matrix of inner products, such as X @ X.T, or of a
            kernel's values: shape (n, n).
        y: Labels of shape (n,), among them both −1 and +1.
        C: The price of a unit of slack. Infinity gives the hard margin.
    """
    return DualProblem(K, y, C, p=np.ones(len(y)))


@checked(_require_a_row_each, **_DUAL, y="n", epsilon="[0, inf)")
def regression_problem(
    K: KernelMatrix, y: Floats, C: float, epsilon: float
) -> DualProblem:
    """Return the dual for targets y and a tube of half-width epsilon.

    Each row appears twice: with sign +1 as f(x) ≥ y − ε, and with sign −1 as
    −f(x) ≥ −y − ε. So the solution has 2n multipliers, first the α and then
    the α*, and f(x) = Σᵢ (αᵢ − αᵢ*) k(xᵢ, x) + b.

    Args:
        K: The symmetric kernel matrix, of shape (n, n).
        y: The targets, of shape (n,).
        C: The price of a unit of error beyond the tube.
        epsilon: The largest error that costs nothing.
    """
    signs = np.repeat([1.0, -1.0], len(y))
    p = np.concatenate([y - epsilon, -y - epsilon])
    return DualProblem(Doubled(K), signs, C, p)


def dual_objective(problem: DualProblem, alpha: Floats) -> float:
    """Return D(α) = p·α − ½‖w‖², for α of shape (n,).

    Since w = Σᵢ αᵢyᵢxᵢ, its squared length is Σᵢⱼ αᵢαⱼ yᵢyⱼ Kᵢⱼ.
    """
    K, y, _, p = problem
    w_dot_x = K @ (alpha * y)
    w_squared = (alpha * y) @ w_dot_x
    return float(p @ alpha - w_squared / 2)


@checked(alpha="n", b="(-inf, inf)")
def primal_objective(problem: DualProblem, alpha: Floats, b: float) -> float:
    """Return P = ½‖w‖² + C Σᵢ ξᵢ, for w = Σᵢ αᵢyᵢxᵢ and the offset b.

    Each slack is the least that its constraint allows:
    ξᵢ = max(0, pᵢ − yᵢ(w·xᵢ + b)). α has shape (n,).
    """
    K, y, C, p = problem
    w_dot_x = K @ (alpha * y)
    w_squared = (alpha * y) @ w_dot_x
    slack = np.maximum(0, p - y * (w_dot_x + b))
    # Under a hard margin C is infinite, and inf × 0 would be NaN.
    penalty = C * slack.sum() if slack.any() else 0.0
    return float(w_squared / 2 + penalty)


def offset(problem: DualProblem, alpha: Floats) -> float:
    """Return the b that the KKT conditions ask for, given α of shape (n,).

    A free row, one with 0 < αᵢ < C, lies on its margin: yᵢ(w·xᵢ + b) = pᵢ,
    so b = yᵢpᵢ − w·xᵢ. At the optimum all free rows agree; short of it, we
    take their mean. With no free row, a whole interval of b is optimal.
    """
    K, y, C, p = problem
    wanted = y * p - K @ (alpha * y)  # the b that puts each row on its margin
    free = (alpha > 0) & (alpha < C)
    if free.any():
        return float(wanted[free].mean())
    # A row at a bound only limits b, from one side. Take the middle.
    is_floor = (alpha == 0) == (y > 0)
    floor, ceiling = wanted[is_floor].max(), wanted[~is_floor].min()
    return float(floor + ceiling) / 2


def duality_gap(problem: DualProblem, alpha: Floats) -> float:
    """Return P − D, which bounds how far each is from the optimum.

    The optimum lies between D and P, provided that α, of shape (n,), meets
    the constraints and K is positive semidefinite. If C is infinite, then
    so is the gap while any row is inside its margin.
    """
    primal = primal_objective(problem, alpha, offset(problem, alpha))
    return primal - dual_objective(problem, alpha)


@checked(alpha="n", margins="n")
def point_roles(alpha: Floats, margins: Floats, C: float) -> Labels:
    """Name each row's role, from its multiplier and its margin y f(x).

    Args:
        alpha: The multipliers, of shape (n,), each exactly 0 or C if it is
            at a bound.
        margins: y f(x) for each row, of shape (n,).
        C: The upper bound on the multipliers.

    Returns:
        For each row "outside" (α = 0), "on margin" (0 < α < C), "inside"
        (α = C, and classified rightly) or "misclassified".
    """
    return np.select(
        [alpha == 0, alpha < C, margins > 0],
        ["outside", "on margin", "inside"],
        default="misclassified",
    )


@checked(v="n", y=valid.both_signs, C="(0, inf]")
def project(v: Floats, y: Floats, C: float) -> Floats:
    """Return the point nearest to v with 0 ≤ α ≤ C and α·y = 0.

    That point is α = clip(v − λy, 0, C), for the shift λ at which α·y = 0.
    As λ grows α·y only falls, so a root search finds it.

    Args:
        v: The point to project, of shape (n,).
        y: Signs of shape (n,), among them both −1 and +1.
        C: The upper bound, which may be infinite.
    """

    def imbalance(shift: float) -> float:
        return float(y @ np.clip(v - shift * y, 0, C))

    # At ±reach one sign has lost all its weight, so the root lies between.
    reach = np.abs(v).max() or 1.0
    # The imbalance bends only where some α meets 0 or C. Halve the list of
    # those shifts until two neighbours hold the root, and join them by a line.
    bends = np.concatenate([[-reach, reach], y * v, y * (v - C)])
    bends = np.sort(np.clip(bends, -reach, reach))
    k = bisect_left(bends, 0.0, lo=1, key=lambda shift: -imbalance(shift))
    ends = bends[k], bends[k - 1]
    shift = np.interp(0, [imbalance(end) for end in ends], ends)
    return np.clip(v - shift * y, 0, C)


def ascent_steps(problem: DualProblem) -> Iterator[Floats]:
    """Yield α after each step of projected gradient ascent, without end.

    A step is α ← project(α + η ∇D), where ∂D/∂αᵢ = pᵢ − yᵢ Σⱼ Kᵢⱼ αⱼyⱼ.
    It starts from α = 0, and every α, of shape (n,), meets the constraints.
    """
    K, y, C, p = problem
    # With η = 1 / (the dual's largest curvature), no step can lower D.
    curvature = np.abs(np.linalg.eigvalsh(np.asarray(K))).max()
    eta = 1 / (curvature or 1.0)
    alpha = np.zeros(len(y))
    while True:
        gradient = p - y * (K @ (alpha * y))
        alpha = project(alpha + eta * gradient, y, C)
        yield alpha


def smo_steps(
    problem: DualProblem, tol: float = 1e-3, start: Floats | None = None
) -> Iterator[Floats]:
    """Yield α after each exact step in a pair of multipliers.

    In terms of c = αy, the constraints are Σc = 0 and low ≤ c ≤ high, so a
    step raises one cᵢ by t and lowers one cⱼ by t. That adds to D

        t · lead − ½ t² · curvature,

    where lead = ∂D/∂cᵢ − ∂D/∂cⱼ and curvature = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ. The best
    t is lead / curvature, unless a bound comes first.

    It starts from α = 0, or from a `start` of shape (n,) that meets the
    constraints. It ends when no pair that can move has a lead above `tol`:
    the KKT conditions then hold to within `tol`.
    """
    K, y, C, p = problem
    diagonal = K.diagonal()
    c = np.zeros(len(y)) if start is None else start * y
    low, high = np.minimum(C * y, 0), np.maximum(C * y, 0)
    slope = y * p - K @ c  # ∂D/∂c, which is also the b that each row wants
    # Adding −inf or inf bars a row that is at its bound from being chosen.
    cannot_rise = np.where(c < high, 0, -np.inf)
    cannot_fall = np.where(c > low, 0, np.inf)
    no_lead, flattest = np.zeros(len(y)), np.full(len(y), LEAST_CURVATURE)
    while True:
        # Row i has the steepest slope of all the rows that can rise.
        i = (slope + cannot_rise).argmax()
        lead = np.maximum(slope[i] - (slope + cannot_fall), no_lead)
        if lead[lead.argmax()] <= tol:  # as max() would say, but sooner
            return
        # Row j offers the largest gain, which is lead² / (2 curvature).
        K_i = K[i]
        curvature = np.maximum(diagonal[i] + diagonal - 2 * K_i, flattest)
        j = (lead**2 / curvature).argmax()
        room_i, room_j = high[i] - c[i], c[j] - low[j]
        t = min(lead[j] / curvature[j], room_i, room_j)
        # Land on a bound exactly: rounding would leave the row looking free.
        c[i] = high[i] if t == room_i else c[i] + t
        c[j] = low[j] if t == room_j else c[j] - t
        slope -= t * (K_i - K[j])
        for k in (i, j):
            cannot_rise[k] = 0 if c[k] < high[k] else -np.inf
            cannot_fall[k] = 0 if c[k] > low[k] else np.inf
        yield np.abs(c)


def constant_suffices(problem: DualProblem) -> bool:
    """Say whether a constant f meets every margin, so that α = 0 is optimal."""
    _, y, _, p = problem
    floor, ceiling = p[y > 0].max(), -p[y < 0].max()
    return bool(floor - ceiling <= 1e-13 * np.abs(p).max())


def movable_slopes(
    problem: DualProblem, alpha: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return ∂D/∂c; it or −inf if c cannot rise; and it or inf if not fall."""
    K, y, C, p = problem
    slope = y * p - K @ (alpha * y)
    rising = np.where(alpha == np.where(y > 0, C, 0), -np.inf, slope)
    falling = np.where(alpha == np.where(y > 0, 0, C), np.inf, slope)
    return slope, rising, falling


def largest_lead(problem: DualProblem, alpha: Floats) -> float:
    """Return the worst breach of the KKT conditions, as SMO measures it."""
    _, rising, falling = movable_slopes(problem, alpha)
    return float(rising.max() - falling.min())
