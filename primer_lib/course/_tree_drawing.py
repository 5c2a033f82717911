"""Draw a decision tree, in type that stays legible at a phone's width."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation
from sklearn.utils.validation import check_is_fitted

from primer_lib._typing import Booleans, Floats
from primer_lib.course._palette import COLOURS, GREY, INK, MARKERS, RED
from primer_lib.course._tree_labels import answer, question
from primer_lib.course._tree_layout import place_nodes

# Lengths are in points. The type never shrinks to make a tree fit.
_FONT_SIZE, _LINE_HEIGHT = 9, 11
_BOX_PADDING, _BRANCH_HEIGHT = 9, 12
_SIDE_MARGINS, _TITLE_AND_LEGEND = 8, 50
_MOST_LEAVES = 64
_REMEDY = "Limit max_depth, or prune it with ccp_alpha."


def draw_tree(
    ax: Axes,
    model: Any,
    feature_names: Sequence[str],
    *,
    splits: Collection[int] | None = None,
    highlight: Collection[int] = (),
) -> None:
    """Draw a fitted tree. Rows that answer "yes" take the left branch.

    A classifier's leaf has the marker that `scatter_classes` gives its
    class, and reads "40/42" if 40 of its 42 rows are of that class. Call
    `legend_below` to name the classes. A regressor's leaf shows its
    prediction, to three digits. Thresholds have five, and at least their
    tenths. Numbers that would all read alike get more.

    Args:
        ax: The panel. One of a pair holds about ten leaves, and five levels
            at the usual height.
        model: A fitted decision tree, ours or scikit-learn's.
        feature_names: A short name for each feature.
        splits: The numbers of the nodes to show as split; by default, all.
            The rest of the tree is faint, and no node changes its place.
        highlight: The numbers of the nodes to outline in red.

    Raises:
        ValueError: If the tree is too large to read in this panel, or has
            more classes than the book has markers, which is six.
    """
    _require_drawable(model, feature_names)
    tree = model.tree_
    is_split, is_shown = _visible_part(tree, splits, highlight)
    questions = {
        node: question(tree, node, feature_names)
        for node in np.flatnonzero(tree.children_left >= 0).tolist()
    }
    answers = [answer(model, node) for node in range(len(is_split))]
    x, y = _arrange(ax, tree, questions, answers)

    _draw_branches(ax, tree, x, y, is_split)
    for node in np.flatnonzero(is_shown).tolist():
        marked = node in highlight
        if is_split[node]:
            _draw_box(ax, x[node], y[node], questions[node], "white", marked)
        else:
            _draw_box(ax, x[node], y[node], answers[node], "#EEF0F3", marked)
    if hasattr(model, "classes_"):
        _mark_classes(ax, model, x, y, is_shown & ~is_split)


def _require_drawable(model: Any, feature_names: Sequence[str]) -> None:
    check_is_fitted(model)
    if not hasattr(model, "tree_"):
        raise TypeError(
            f"draw_tree needs one decision tree; got {type(model).__name__}."
        )
    if len(feature_names) != model.n_features_in_:
        raise ValueError(
            f"The tree has {model.n_features_in_} features, but "
            f"feature_names has {len(feature_names)}."
        )
    classes = len(getattr(model, "classes_", ()))
    if classes > len(MARKERS):
        raise ValueError(
            f"draw_tree can tell {len(MARKERS)} classes apart; got {classes}."
        )
    leaves = np.sum(model.tree_.children_left < 0)
    if leaves > _MOST_LEAVES:
        raise ValueError(
            f"A tree of {leaves} leaves is too large to read. {_REMEDY}"
        )


def _visible_part(
    tree: Any, splits: Collection[int] | None, highlight: Collection[int]
) -> tuple[Booleans, Booleans]:
    """Return which nodes are shown as split, and which are shown at all."""
    nodes = np.arange(len(tree.children_left))
    is_split = tree.children_left >= 0
    if splits is not None:
        if strays := [t for t in splits if t not in nodes[is_split]]:
            raise ValueError(f"The tree has no split at node {strays[0]}.")
        is_split = np.isin(nodes, list(splits))
    is_shown = nodes == 0
    is_shown[tree.children_left[is_split]] = True
    is_shown[tree.children_right[is_split]] = True
    for node in [*nodes[is_split], *highlight]:
        if node not in nodes[is_shown]:
            raise ValueError(
                f"Node {node} cannot be shown: it is no child of a split node."
            )
    return is_split, is_shown


@functools.lru_cache(maxsize=1024)
def _width(label: str) -> float:
    font = FontProperties(size=_FONT_SIZE)
    return _BOX_PADDING + max(
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        for line in label.splitlines()
        if line
    )


def _arrange(
    ax: Axes, tree: Any, questions: dict[int, str], answers: list[str]
) -> tuple[Floats, Floats]:
    """Return where the nodes go, and fit the axes to them, or refuse."""
    widths = np.array([_width(label) for label in answers])
    for node, label in questions.items():
        widths[node] = max(widths[node], _width(label))
    x, depth = place_nodes(tree, widths)
    low, high = np.min(x - widths / 2), np.max(x + widths / 2)

    lines = max(label.count("\n") + 1 for label in [*questions.values(), "\n"])
    box_height = lines * _LINE_HEIGHT + 2
    y = -depth * (box_height + _BRANCH_HEIGHT)
    top, bottom = box_height / 2 + 3, y.min() - box_height / 2 - 3

    width, height = _room(ax)
    if high - low > width or top - bottom > height:
        raise ValueError(
            f"A tree of {len(answers) - len(questions)} leaves and depth "
            f"{depth.max():.0f} is too large to read here: it needs "
            f"{high - low:.0f} × {top - bottom:.0f} points, and the panel has "
            f"{width:.0f} × {height:.0f}. {_REMEDY}"
        )
    # A small tree spreads out, but to no more than twice its tightest size.
    spare_x = max(0, width / 2 - (high - low)) / 2
    spare_y = max(0, height / 2 - (top - bottom)) / 2
    ax.set_xlim(low - spare_x, high + spare_x)
    ax.set_ylim(bottom - spare_y, top + spare_y)
    ax.set(xticks=[], yticks=[])
    ax.set_axis_off()
    return x, y


def _room(ax: Axes) -> tuple[float, float]:
    """Return the size in points that the panel will have, once laid out."""
    size = np.array(ax.bbox.size)
    if (cell := ax.get_subplotspec()) is not None:
        rows, columns = cell.get_gridspec().get_geometry()
        share = len(cell.colspan) / columns, len(cell.rowspan) / rows
        size = np.multiply(ax.figure.bbox.size, share)
    width, height = size * 72 / ax.figure.dpi
    return width - _SIDE_MARGINS, height - _TITLE_AND_LEGEND


def _draw_branches(
    ax: Axes, tree: Any, x: Floats, y: Floats, is_split: Booleans
) -> None:
    points = np.column_stack([x, y])
    is_faint = (tree.children_left >= 0) & ~is_split
    for parents, colour, dash in [(is_split, INK, "-"), (is_faint, GREY, ":")]:
        branches = [
            points[[parent, children[parent]]]
            for parent in np.flatnonzero(parents)
            for children in (tree.children_left, tree.children_right)
        ]
        ax.add_collection(
            LineCollection(branches, colors=colour, linestyles=dash, lw=0.9)
        )
    if is_split[0]:
        for word, children, side in [
            ("yes ", tree.children_left, "right"),
            (" no", tree.children_right, "left"),
        ]:
            across, up = 0.55 * points[children[0]]
            ax.text(across, up + 3, word, ha=side, size=_FONT_SIZE)


def _draw_box(
    ax: Axes, x: float, y: float, label: str, fill: str, marked: bool
) -> None:
    box = {
        "boxstyle": "round,pad=0.25",
        "facecolor": fill,
        "edgecolor": RED if marked else GREY,
        "linewidth": 2 if marked else 0.7,
    }
    ax.text(
        x,
        y,
        label,
        ha="center",
        va="center",
        size=_FONT_SIZE,
        bbox=box,
        parse_math=False,
        in_layout=False,
    )


def _mark_classes(
    ax: Axes, model: Any, x: Floats, y: Floats, is_leaf: Booleans
) -> None:
    """Put each leaf's marker on the blank line of its box."""
    predicted = model.tree_.value.reshape(len(x), -1).argmax(axis=1)
    inches = _LINE_HEIGHT / 2 / 72
    lift = ScaledTranslation(0, inches, ax.figure.dpi_scale_trans)
    for k, name in enumerate(model.classes_):
        here = is_leaf & (predicted == k)
        ax.plot(
            x[here],
            y[here],
            MARKERS[k],
            color=COLOURS[k],
            markersize=7,
            transform=ax.transData + lift,
            zorder=4,
            label=str(name),
        )
