"""The signature figure of the chapters on margins, a layer at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_X_y

from primer_lib._typing import Floats, Labels
from primer_lib._validation import choice, integer
from primer_lib.course._palette import COLOURS, INK, MARKERS, RED
from primer_lib.gaussians import ellipse, mean_and_covariance

# The corners of a view that holds the draws of seeds 0 and 1.
_LOWER_LEFT, _UPPER_RIGHT = (-11.5, -8.0), (10.0, 7.5)

_POINT_LOOK: dict[str, Any] = {
    "s": 26,
    "edgecolors": "white",
    "linewidths": 0.4,
    "zorder": 3,
}

# A point outside the margin gets no mark.
_ROLE_MARKS: dict[str, dict[str, Any]] = {
    "on margin": {"marker": "o", "edgecolors": INK, "s": 95},
    "inside": {"marker": "s", "edgecolors": INK, "s": 70},
    "misclassified": {"marker": "D", "edgecolors": RED, "s": 70},
}


def draw_clouds(ax: Axes, X: ArrayLike, y: ArrayLike) -> None:
    """Draw two classes, their 95% ellipses and the line between their means.

    The view is the same for every draw of the book's clouds, unless it has
    to grow to hold a point. Both axes have one scale, so angles are true.

    Args:
        ax: The panel to draw on.
        X: The points, of shape (n, 2).
        y: Their labels, −1 or +1, of shape (n,), with two or more of each.
    """
    X, y = _labelled_points(X, y)
    if set(y.tolist()) != {-1, 1}:
        raise ValueError("y must hold both −1 and +1, and nothing else.")
    means = []
    for k, (label, name) in enumerate([(-1, "class −1"), (1, "class +1")]):
        points = X[y == label]
        mean, covariance = mean_and_covariance(points)
        colour, outline = COLOURS[k], ellipse(mean, covariance)
        ax.fill(*outline.T, fc=(colour, 0.1), ec=(colour, 0.7), lw=0.8)
        look: dict[str, Any] = {"color": colour, "marker": MARKERS[k]}
        ax.scatter(*points.T, label=name, **look | _POINT_LOOK)
        means.append(mean)
    ax.plot(
        *np.transpose(means), ":+", color=INK, lw=1, markersize=9, zorder=3.5
    )
    left, bottom = np.minimum(_LOWER_LEFT, X.min(axis=0) - 0.5)
    right, top = np.maximum(_UPPER_RIGHT, X.max(axis=0) + 0.5)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set(xlabel="x₁", ylabel="x₂")


def draw_margins(
    ax: Axes, score: Callable[[Floats], Floats], size: int = 100, **style: Any
) -> None:
    """Draw where a score is 0, dashed where it is ±1, and tint between.

    Args:
        ax: The panel to draw on. Set its limits first: they are kept.
        score: Takes rows of shape (m, 2), and returns f(x) of shape (m,).
        size: The score is evaluated on a grid of size × size points.
        **style: Passed to `ax.contour`, such as `colors`.
    """
    integer("size", size, at_least=2)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    across, up = np.meshgrid(
        np.linspace(*ax.get_xlim(), size), np.linspace(*ax.get_ylim(), size)
    )
    values = np.asarray(score(np.column_stack([across.ravel(), up.ravel()])))
    if values.size != up.size or not np.isfinite(values).all():
        raise ValueError("score must return one finite number for each row.")
    look: dict[str, Any] = {
        "colors": INK,
        "linestyles": ["--", "-", "--"],
        "linewidths": [0.9, 1.5, 0.9],
    }
    look |= style
    values = values.reshape(up.shape)
    ax.contourf(across, up, values, [-1, 1], colors=INK, alpha=0.06, zorder=0)
    ax.contour(across, up, values, [-1, 0, 1], **look)


def mark_roles(ax: Axes, X: ArrayLike, roles: ArrayLike) -> None:
    """Frame the support vectors, with a shape for each role.

    A role that no point has still gets its legend entry, so that the legend
    keeps still while a control moves.

    Args:
        ax: The panel to draw on.
        X: The points, of shape (n, 2).
        roles: For each, "outside", "on margin", "inside" or "misclassified",
            as `svm.point_roles` names them.
    """
    X, roles = _labelled_points(X, roles)
    for role in roles.tolist():
        choice("Each role", role, ["outside", *_ROLE_MARKS])
    look: dict[str, Any] = {"facecolors": "none", "linewidths": 1, "zorder": 4}
    for role, mark in _ROLE_MARKS.items():
        x1, x2 = X[roles == role].T
        ax.scatter(x1, x2, label=role, **look, **mark)


def _labelled_points(X: ArrayLike, labels: ArrayLike) -> tuple[Floats, Labels]:
    points, labels = check_X_y(X, labels, dtype=np.float64)
    if points.shape[1] != 2:
        raise ValueError(f"X must have two columns; got {points.shape[1]}.")
    return points, np.asarray(labels)
