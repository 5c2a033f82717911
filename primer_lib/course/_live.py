"""A figure with controls for a notebook: the kernel redraws it on demand."""

import traceback
from collections.abc import Callable, Mapping
from html import escape

import ipywidgets as widgets
from matplotlib.figure import Figure

from primer_lib.course._controls import (
    PLAY_MILLISECONDS,
    Choice,
    Control,
    Steps,
)
from primer_lib.course._frames import render
from primer_lib.course._layout import Layouts


def live_widget(
    draw: Callable[..., Figure], alt: str, controls: Mapping[str, Control]
) -> widgets.VBox:
    """Return a row for each control, above the picture that they redraw."""
    selectors = {name: _selector(control) for name, control in controls.items()}
    # Panels too tall for the window scroll here, under their controls. The
    # allowance is for Jupyter's own bars, and for each row of controls.
    room = f"max(20rem, 100vh - {10 + 3 * len(controls)}rem)"
    picture = widgets.HTML(layout={"max_height": room, "overflow": "auto"})
    layouts = Layouts()

    def redraw(_change: object = None) -> None:
        arguments = {
            name: controls[name].values[selector.index]
            for name, selector in selectors.items()
        }
        try:
            picture.value = render(draw(**arguments), layouts).html(alt)
        except Exception:
            # Jupyter sends a callback's error to a log that few readers
            # open, and the old picture would pass for the new one.
            report = escape(traceback.format_exc())
            picture.value = f'<pre role="alert">{report}</pre>'
            raise

    redraw()
    for selector in selectors.values():
        selector.observe(redraw, "index")
    rows = [_row(controls[name], selectors[name]) for name in controls]
    return widgets.VBox([*rows, picture])


def _selector(control: Control) -> widgets.Widget:
    options = [(caption, i) for i, caption in enumerate(control.captions)]
    shared = {
        "options": options,
        "value": control.start,
        "description": control.label,
    }
    style = {"description_width": "initial"}
    if isinstance(control, Choice):
        return widgets.ToggleButtons(
            **shared, style=style | {"button_width": "auto"}
        )
    return widgets.SelectionSlider(
        **shared, style=style, layout={"width": "34em", "max_width": "98%"}
    )


def _row(control: Control, selector: widgets.Widget) -> widgets.HBox:
    if not isinstance(control, Steps):
        return widgets.HBox([selector])
    last = len(control.values) - 1
    play = widgets.Play(
        value=control.start,
        max=last,
        interval=PLAY_MILLISECONDS,
        show_repeat=False,
    )
    widgets.jslink((play, "value"), (selector, "index"))

    def step_button(text: str, step: int) -> widgets.Button:
        def move(_button: widgets.Button) -> None:
            selector.index = min(max(selector.index + step, 0), last)

        button = widgets.Button(description=text, layout={"width": "auto"})
        button.on_click(move)
        return button

    return widgets.HBox(
        [selector, step_button("Back", -1), play, step_button("Next", 1)],
        layout={"flex_flow": "row wrap"},
    )
