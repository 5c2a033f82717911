"""Draw one column against another, whether they hold numbers or categories."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from primer_lib._typing import Floats
from primer_lib.course._palette import BLUE, GREY, INK
from primer_lib.course.tables._cells import holds_numbers

_MAX_CATEGORIES = 12
_GAP, _OTHER = "(gap)", "(other)"


def short_label(name: object, width: int = 20) -> str:
    """Return a name cut to fit an axis, with its dollar signs escaped."""
    text = " ".join(str(name).split())
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[1 + width // 2 - width :]}"
    return text.replace("$", r"\$")


def draw_columns(
    ax: Axes, across: pd.Series, up: pd.Series, *, same_scale: bool = False
) -> None:
    """Draw two columns of equal length, paired by position.

    Two columns of categories give a grid of counts. Otherwise each row is a
    point, scattered a little within its category. Beyond 12 categories the
    rarest are drawn as one. A row with a missing number is not drawn.

    Args:
        ax: Where to draw.
        across: The column on the horizontal axis.
        up: The column on the vertical axis.
        same_scale: Whether `up` predicts `across`. Both axes then have the
            same categories, or the same limits and a line of equality.
    """
    both = pd.concat([across, up], ignore_index=True)
    x, x_names = _positions(across, both if same_scale else across)
    y, y_names = _positions(up, both if same_scale else up)
    if x_names and y_names:
        _draw_counts(ax, x, y, len(x_names), len(y_names))
    else:
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
        x, y = x + jitter * bool(x_names), y + jitter * bool(y_names)
        ax.scatter(x, y, s=16, color=BLUE, alpha=0.5, linewidths=0)
        if same_scale:
            ax.plot(*[[both.min(), both.max()]] * 2, "--", color=GREY, lw=1)
    _name_columns(ax, x_names)
    _name_ticks(ax.yaxis, y_names)
    ax.set(xlabel=short_label(across.name, 30), ylabel=short_label(up.name, 30))


def draw_histogram(ax: Axes, column: pd.Series) -> None:
    """Draw how many rows have each category, or each range of numbers."""
    x, names = _positions(column, column)
    edges = (np.arange(len(names) + 1) - 0.5).tolist()
    ax.hist(x, edges if names else 20, color=BLUE, rwidth=0.9)
    _name_columns(ax, names)
    ax.set(xlabel=short_label(column.name, 30), ylabel="rows")


def _positions(
    column: pd.Series, reference: pd.Series
) -> tuple[Floats, list[str]]:
    """Return where each row goes, and the categories that the axis shows."""
    if holds_numbers(column):
        return column.to_numpy(np.float64), []
    counts = reference.fillna(_GAP).value_counts()
    names = sorted(counts.index)
    if len(names) > _MAX_CATEGORIES:
        names = [*sorted(counts.index[: _MAX_CATEGORIES - 1]), _OTHER]
    place = {name: k for k, name in enumerate(names)}
    places = column.fillna(_GAP).map(place).fillna(len(names) - 1)
    return places.to_numpy(np.float64), names


def _draw_counts(
    ax: Axes, x: Floats, y: Floats, width: int, height: int
) -> None:
    counts = np.zeros((height, width), dtype=int)
    np.add.at(counts, (y.astype(int), x.astype(int)), 1)
    # The scale runs past the largest count, so that dark text stays legible.
    top = 2 * counts.max()
    ax.imshow(counts, "Blues", vmin=0, vmax=top, aspect="auto", origin="lower")
    size = 11 if max(counts.shape) <= 6 else 7
    for (row, column), count in np.ndenumerate(counts):
        ax.text(
            column,
            row,
            str(count),
            ha="center",
            va="center",
            size=size,
            color=INK if count else GREY,
        )


def _name_columns(ax: Axes, names: Sequence[str]) -> None:
    _name_ticks(ax.xaxis, names)
    if len(names) * max(map(len, names), default=0) > 30:
        ax.tick_params("x", labelrotation=90)


def _name_ticks(axis: Axis, names: Sequence[str]) -> None:
    if names:
        axis.set_ticks(range(len(names)), [short_label(n, 12) for n in names])
