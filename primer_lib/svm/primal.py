"""The linear SVM, fitted in the primal by automatic differentiation.

This is the only module that needs PyTorch, so `primer_lib.svm` does not
import it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from primer_lib import _validation as valid
from primer_lib._extras import require_extra
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._typing import Floats
from primer_lib._validation import checked, warn
from primer_lib.svm._dual import project

require_extra("torch", __name__, "torch")

import torch  # noqa: E402
from torch import Tensor  # noqa: E402

__all__ = [
    "PrimalSolution",
    "hinge",
    "minimise",
    "objective",
    "rounded_hinge",
    "solve_primal",
    "squared_hinge",
]

# The h of each round of the method of multipliers. A small h needs fewer
# rounds, but makes each harder for L-BFGS.
_WIDTHS = [max(0.3**k, 1e-4) for k in range(60)]


def hinge(margins: Tensor) -> Tensor:
    """Return the slack ξ = max(0, 1 − m) for each margin m."""
    return torch.relu(1 - margins)


def squared_hinge(margins: Tensor) -> Tensor:
    """Return ξ² for each margin."""
    return hinge(margins) ** 2


@checked(h="(0, inf)")
def rounded_hinge(margins: Tensor, h: float) -> Tensor:
    """Return ξ²/(2h) where the slack ξ is below h, and ξ − h/2 elsewhere."""
    slack = hinge(margins)
    return torch.where(slack < h, slack**2 / (2 * h), slack - h / 2)


def _require_shapes(
    w: Tensor, b: Tensor, X: Tensor, y: Tensor, C: float, loss: Callable
) -> None:
    # A column in place of a vector would broadcast to n × n margins.
    if X.shape != (*y.shape, *w.shape) or X.ndim != 2 or w.ndim != 1 or b.ndim:
        shapes = ", ".join(str(tuple(part.shape)) for part in (w, b, X, y))
        raise ValueError(
            "w, b, X and y must have shapes (d,), (), (n, d) and (n,); "
            f"got {shapes}."
        )
    valid.as_user(loss, y)


@checked(_require_shapes)
def objective(
    w: Tensor,
    b: Tensor,
    X: Tensor,
    y: Tensor,
    C: float,
    loss: Callable[[Tensor], Tensor],
) -> Tensor:
    """Return P = ½‖w‖² + C Σᵢ loss(mᵢ), where mᵢ = yᵢ(w·xᵢ + b).

    X has shape (n, d), w has shape (d,), and y holds n labels of ±1. The
    offset b and the result are single numbers.
    """
    margins = y * (X @ w + b)
    return w @ w / 2 + C * loss(margins).sum()


def _require_settings(parameters: list[Tensor], **_: Any) -> None:
    if not all(
        part.dtype == torch.float64 and part.requires_grad
        for part in parameters
    ):
        raise ValueError(
            "Each of the parameters must be made with dtype=torch.float64 "
            "and requires_grad=True."
        )


@checked(_require_settings, max_iter="1, 2, ...")
def minimise(
    function: Callable[[], Tensor],
    parameters: list[Tensor],
    max_iter: int = 1000,
) -> int:
    """Lower a smooth function by L-BFGS, and return the number of steps.

    The parameters, float64 tensors with `requires_grad`, change in place, and
    `function()` computes one number from them. It stops after `max_iter`
    steps, or when it makes no progress: neither proves that it has arrived.
    """
    optimiser = torch.optim.LBFGS(
        parameters,
        max_iter=max_iter,
        max_eval=25 * max_iter,
        history_size=10,
        line_search_fn="strong_wolfe",
        tolerance_change=1e-14,
    )
    # PyTorch ignores changes below fixed thresholds, whatever the units.
    # Magnifying the function puts those beneath its rounding error.
    magnification = 1e12 / (abs(function().item()) or 1.0)

    def closure() -> Tensor:
        optimiser.zero_grad()
        value = function()
        if not value.isfinite():
            raise ValueError(
                f"The objective became {value.item()}. Check the data for NaN, "
                "and standardise the features."
            )
        value = magnification * value
        value.backward()
        return value

    optimiser.step(closure)
    optimiser.zero_grad()
    return optimiser.state[parameters[0]]["n_iter"]


class PrimalSolution(NamedTuple):
    """Where `solve_primal` stopped.

    Attributes:
        w: The weights, of shape (d,).
        b: The offset.
        alpha: Feasible multipliers, read off the margins: shape (n,).
        objective: P at `w` and `b`, with the loss that was asked for.
        gap: P minus the dual objective at `alpha`. P is within this of its
            minimum, and `w` is within √(2 gap) of the best weights.
        n_iter: The number of steps of L-BFGS.
    """

    w: Floats
    b: float
    alpha: Floats
    objective: float
    gap: float
    n_iter: int


@checked(
    valid.a_target_each,
    X=valid.table,
    y=valid.both_signs,
    C="(0, inf)",
    loss=["hinge", "squared_hinge"],
    tol="(0, inf)",
    max_iter="1, 2, ...",
)
def solve_primal(
    X: Floats,
    y: Floats,
    C: float = 1.0,
    loss: str = "squared_hinge",
    *,
    tol: float = 1e-6,
    max_iter: int = 10_000,
) -> PrimalSolution:
    """Minimise ½‖w‖² + C Σᵢ loss(mᵢ), or warn that the gap is still open.

    The squared hinge needs one run of `minimise`. The hinge needs a few, on
    `rounded_hinge`, each asking row i for an extra margin of hαᵢ/C: this is
    the method of multipliers. Unlike scikit-learn's `LinearSVC`, neither
    penalises the offset.

    Args:
        X: The rows, of shape (n, d).
        y: Labels of shape (n,), among them both −1 and +1.
        C: The price of a unit of loss.
        loss: "hinge" or "squared_hinge".
        tol: The largest duality gap to accept, as a share of the objective.
        max_iter: The most steps of L-BFGS, in all.
    """
    # Centring changes only the best b, and stops it from being tied to w.
    centre = X.mean(axis=0)
    rounds = _rounds(X - centre, y, C, loss, max_iter)
    found = next(rounds)
    while found.gap > tol * found.objective and (later := next(rounds, None)):
        best = min(found, later, key=lambda solution: solution.gap)
        found = best._replace(n_iter=later.n_iter)
    if not found.gap <= tol * found.objective:
        warn(
            f"L-BFGS stopped after {found.n_iter:,} steps with a duality gap "
            f"of {found.gap:.3g}, on an objective of {found.objective:.3g}. "
            "Standardise the features, lower C, or raise "
            f"{'max_iter' if found.n_iter >= max_iter else 'tol'}.",
            ConvergenceWarning,
        )
    return found._replace(b=float(found.b - found.w @ centre))


def _rounds(
    X: Floats, y: Floats, C: float, loss: str, max_iter: int
) -> Iterator[PrimalSolution]:
    """Yield the line after each run of L-BFGS, with its multipliers."""
    # Descend on u, where w = basis @ u. The basis evens out the curvature
    # I + C XᵀX, so that features in mixed units do not slow the descent.
    _, spread, axes = np.linalg.svd(X, full_matrices=False)
    stretch = np.sqrt(len(y)) / np.hypot(spread, C**-0.5)
    basis, rows, signs = map(torch.tensor, (axes.T * stretch, X, y))
    u = torch.zeros(len(spread), dtype=torch.float64, requires_grad=True)
    b = torch.zeros((), dtype=torch.float64, requires_grad=True)
    alpha, n_iter = np.zeros(len(y)), 0

    def smooth_loss(margins: Tensor) -> Tensor:
        if h is None:
            return squared_hinge(margins)
        return rounded_hinge(margins - torch.tensor(h * alpha / C), h)

    def smooth_objective() -> Tensor:
        return objective(basis @ u, b, rows, signs, C, smooth_loss)

    for h in _WIDTHS if loss == "hinge" else [None]:
        n_iter += minimise(smooth_objective, [u, b], max_iter - n_iter)
        w = (basis @ u).detach().numpy()
        shortfall = 1 - y * (X @ w + b.item())
        slack = np.maximum(shortfall, 0)
        # The multipliers are −∂P/∂m. Projecting clips them as the loss does,
        # and restores α·y = 0, without which D would be no bound.
        if h is None:
            alpha = project(2 * C * shortfall, y, np.inf)
            cost, dual_cost = slack @ slack, float(alpha @ (alpha / (4 * C)))
        else:
            alpha = project(alpha + C / h * shortfall, y, C)
            cost, dual_cost = slack.sum(), 0.0
        w_dual = (alpha * y) @ X
        P = float(w @ w / 2 + C * cost)
        D = float(alpha.sum() - w_dual @ w_dual / 2 - dual_cost)
        yield PrimalSolution(w, b.item(), alpha, P, max(P - D, 0.0), n_iter)
        if n_iter >= max_iter:
            return
