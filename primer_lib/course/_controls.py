"""The controls that a figure can have, apart from how they are displayed."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any


def _caption(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.4g}"
    return str(value)


class Control:
    """A named set of positions, each standing for one value."""

    def __init__(
        self,
        label: str,
        options: Iterable[Any] | Mapping[str, Any],
        *,
        start: Any = None,
    ) -> None:
        if isinstance(options, Mapping):
            self.values = list(options.values())
            self.captions = [str(caption) for caption in options]
        else:
            self.values = list(options)
            self.captions = [_caption(value) for value in self.values]
        if len(self.values) < 2:
            raise ValueError(f"The control {label!r} needs two options.")
        if start is not None and _caption(start) not in self.captions:
            raise ValueError(
                f"The control {label!r} cannot start at {start!r}: its "
                f"options are {', '.join(self.captions)}."
            )
        self.label = label
        self.start = (
            0 if start is None else self.captions.index(_caption(start))
        )


class Slider(Control):
    """A slider over ordered values.

    Args:
        label: Plain text shown beside the control.
        options: The values, or a mapping from captions to values.
        start: The value to start at, or its caption in a mapping.
            By default, the first.
    """


class Choice(Control):
    """A row of buttons, of which one is chosen. Arguments as for `Slider`."""


class Steps(Control):
    """A slider with buttons to play and to step. Arguments as for `Slider`."""


def still_positions(controls: Iterable[Control]) -> list[tuple[int, ...]]:
    """Return the positions that stand for a figure where it cannot move.

    The text after a figure is about where it ends, so the last is as far
    as the controls go. A figure of steps may start empty, so its first is
    part of the way. Between them go any options of a lone, short `Choice`,
    which the text compares.
    """
    controls = list(controls)
    first, second = [], []
    for control in controls:
        last = len(control.values) - 1
        is_stepped = isinstance(control, Steps)
        is_nearer_start = is_stepped or 2 * control.start <= last
        second.append(last if is_nearer_start else 0)
        first.append(max(1, last // 3) if is_stepped else control.start)
    between = []
    match controls:
        case [Choice(values=values)] if len(values) <= MOST_STILLS:
            between = [(x,) for x in range(len(values)) if [x] != second]
    return list(dict.fromkeys([tuple(first), *between, tuple(second)]))


def caption_at(controls: Iterable[Control], position: Iterable[int]) -> str:
    pairs = zip(controls, position, strict=True)
    return "; ".join(f"{x.label}: {x.captions[at]}" for x, at in pairs)


MOST_STILLS = 4
# How long the play button rests on each step.
PLAY_MILLISECONDS = 700
