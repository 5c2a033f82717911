"""Show a figure, with or without controls, in a notebook or on the site."""

import os
from collections.abc import Callable

from IPython.display import display
from matplotlib.figure import Figure

from primer_lib.course._controls import (
    Control,
    Steps,
    caption_at,
    still_positions,
)
from primer_lib.course._frames import render
from primer_lib.course._live import live_widget
from primer_lib.course._saved import display_with_still
from primer_lib.course._static import static_html


def show(figure: Figure, alt: str) -> None:
    """Display a figure. `alt` says what it shows to one who cannot see it."""
    _display_html(render(figure).html(alt), alt)


def explore(draw: Callable[..., Figure], alt: str, **controls: Control) -> None:
    """Display the figure that `draw` returns, with a control per argument.

    In a notebook the controls are ipywidgets. While the site is being built
    every position is drawn, 100 at most, so that the page needs no server.

    Args:
        draw: Takes the controls' values by name, and returns a figure.
        alt: What the figure shows, for a reader who cannot see it.
        controls: A `Slider`, `Choice` or `Steps` for each argument of `draw`.
    """
    if not controls:
        raise ValueError("explore needs a control; use show for a figure.")
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(
                f"{name} must be a Slider, Choice or Steps; got {control!r}."
            )
    if os.environ.get("PRIMER_STATIC") == "1":
        _display_html(static_html(draw, alt, controls), alt)
        return
    widget = live_widget(draw, alt, controls)
    # Steps may start empty, so they are saved at their end.
    ends = still_positions(controls.values())[-1]
    position = [
        end if isinstance(control, Steps) else control.start
        for control, end in zip(controls.values(), ends, strict=True)
    ]
    pairs = zip(controls.items(), position, strict=True)
    figure = draw(**{name: x.values[at] for (name, x), at in pairs})
    caption = caption_at(controls.values(), position)
    display_with_still(widget, render(figure), alt, caption)


def _display_html(html: str, alt: str) -> None:
    display({"text/html": html, "text/plain": alt}, raw=True)
