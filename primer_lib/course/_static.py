"""A figure with controls for the site: every position is drawn beforehand.

The site's script, `book/_scripts/explore.js`, switches between the pictures.
"""

import itertools
import json
import math
from collections.abc import Callable, Mapping
from html import escape

import numpy as np
from matplotlib.figure import Figure

from primer_lib.course._controls import (
    PLAY_MILLISECONDS,
    Choice,
    Control,
    Steps,
    caption_at,
    still_positions,
)
from primer_lib.course._frames import Frame, render
from primer_lib.course._layout import Layouts

MAX_FRAMES = 100

_STEP_BUTTONS = (
    '<span class="primer-buttons">'
    '<button type="button" data-step="-1">Back</button>'
    f'<button type="button" data-play="{PLAY_MILLISECONDS}">Play</button>'
    '<button type="button" data-step="1">Next</button></span>'
)


def static_html(
    draw: Callable[..., Figure], alt: str, controls: Mapping[str, Control]
) -> str:
    """Return a form with the controls and every picture, and some for paper."""
    shape = [len(control.values) for control in controls.values()]
    if math.prod(shape) > MAX_FRAMES:
        raise ValueError(
            f"These controls have {math.prod(shape)} positions, and a figure "
            f"on the site may have {MAX_FRAMES}. Offer fewer options."
        )
    positions = itertools.product(*(c.values for c in controls.values()))
    layouts = Layouts()
    frames = [
        _frame_at(draw, dict(zip(controls, values, strict=True)), layouts)
        for values in positions
    ]
    _require_working_controls(frames, shape, list(controls))
    start = np.ravel_multi_index([c.start for c in controls.values()], shape)
    rows = "".join(_control_html(name, c) for name, c in controls.items())
    sources = json.dumps([frame.sources for frame in frames])
    stills = "".join(
        f"<figure>{frames[np.ravel_multi_index(position, shape)].html(alt)}"
        f"<figcaption>{escape(caption_at(controls.values(), position))}"
        "</figcaption></figure>"
        for position in still_positions(controls.values())
    )
    return (
        f'<form class="primer-explore" autocomplete="off">'
        f'<div class="primer-controls">{rows}</div>'
        f"{frames[start].html(alt)}"
        f'<script type="application/json">{sources}</script></form>'
        f'<div class="primer-stills">{stills}</div>'
    )


def _frame_at(
    draw: Callable[..., Figure], arguments: dict, layouts: Layouts
) -> Frame:
    try:
        return render(draw(**arguments), layouts)
    except Exception as error:
        error.add_note(f"The figure failed at the position {arguments}.")
        raise


def _require_working_controls(
    frames: list[Frame], shape: list[int], names: list[str]
) -> None:
    """Raise unless the frames have one layout and every control matters."""
    if len({(len(f.sources), f.width, f.height) for f in frames}) > 1:
        raise ValueError("The figure's size and panels must not change.")
    pictures = np.reshape([hash(frame) for frame in frames], shape)
    for axis, name in enumerate(names):
        if np.all(pictures == pictures.take([0], axis)):
            raise ValueError(f"The control {name!r} never changes the figure.")


def _control_html(name: str, control: Control) -> str:
    label = escape(control.label)
    captions = escape(json.dumps(control.captions))
    if isinstance(control, Choice):
        body = _radios_html(name, control)
    else:
        caption = escape(control.captions[control.start])
        widest = max(5, *map(len, control.captions))
        body = (
            f'<input type="range" name="{escape(name)}" aria-label="{label}" '
            f'min="0" max="{len(control.values) - 1}" value="{control.start}" '
            f'aria-valuetext="{caption}">'
            f'<output style="min-width:{widest}ch">{caption}</output>'
        )
    if isinstance(control, Steps):
        body += _STEP_BUTTONS
    return (
        f'<div class="primer-control" role="group" aria-label="{label}" '
        f'data-captions="{captions}">'
        f'<span class="primer-label">{label}</span>{body}</div>'
    )


def _radios_html(name: str, control: Control) -> str:
    return "".join(
        f'<label><input type="radio" name="{escape(name)}" value="{index}"'
        f"{' checked' if index == control.start else ''}>"
        f"{escape(caption)}</label>"
        for index, caption in enumerate(control.captions)
    )
