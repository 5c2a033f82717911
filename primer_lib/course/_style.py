"""The one style that all figures share."""

from collections.abc import Sequence
from typing import Any

import matplotlib.style
from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from primer_lib.course._palette import COLOURS, GREY, INK

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.labelsize": 11,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.titley": 1.0,  # left to itself, matplotlib searches on every draw
    "font.size": 10,
    "image.cmap": "cividis",
    "legend.columnspacing": 1.2,
    "legend.edgecolor": "none",
    "legend.fontsize": 10,
    "legend.framealpha": 0.85,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}

# In inches. Small enough that the text stays legible at a phone's width.
_LONE_PANEL_WIDTH, _PANEL_WIDTH = 5.0, 3.6

# The reader's own settings, while the book's style stands in their place.
_set_aside: dict[Any, Any] = {}


def use_book_style() -> None:
    """Replace every setting of matplotlib's look, until `restore_style`.

    A line or label reads the settings when it is made, so the style must
    last from `panels` until the figure is drawn, which no `with` can span.
    """
    before = matplotlib.rcParams.copy()
    matplotlib.style.use(["default", _STYLE])
    for name, value in matplotlib.rcParams.copy().items():
        if value != before[name]:
            _set_aside.setdefault(name, before[name])
    # A cell may fail, or end, before it shows its figure.
    if shell := get_ipython():
        shell.events.register("post_execute", restore_style)


def restore_style() -> None:
    """Give the reader's settings back, for plots of their own."""
    matplotlib.rcParams.update(_set_aside)
    _set_aside.clear()


def panels(
    count: int = 1,
    *,
    height: float = 3.3,
    projections: Sequence[str | None] | None = None,
) -> tuple[Figure, Any]:
    """Return a figure in the book's style, and its axes.

    Panels are shown two abreast, and one under another on a phone, so
    each needs its own labels and legend. The book's style replaces your
    matplotlib settings until the figure is shown, or the cell ends.

    Args:
        count: The number of panels.
        height: Their height in inches.
        projections: One entry for each panel: "3d", or None for flat axes.

    Returns:
        The figure, and its one Axes or a list of `count` of them.
    """
    use_book_style()
    width = _LONE_PANEL_WIDTH if count == 1 else count * _PANEL_WIDTH
    figure = Figure(figsize=(width, height), layout="constrained")
    # White of their own, as `savefig` paints the figure in the reader's style.
    parts = figure.subfigures(
        1, count, squeeze=False, wspace=0, facecolor="white"
    )[0]
    kinds = projections or [None] * count
    axes = [
        part.add_subplot(projection=kind)
        for part, kind in zip(parts, kinds, strict=True)
    ]
    return figure, axes[0] if count == 1 else axes
