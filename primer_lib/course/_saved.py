"""Keep a picture of each live figure in the notebook that a reader saves.

A widget lives in its kernel, so a saved one shows nothing. JupyterLab does not
fall back on a picture in the widget's own output, so the picture is a second
output. The widget carries a style that hides it for as long as it is drawn.
"""

import uuid
from html import escape

import ipywidgets as widgets
from IPython.display import display

from primer_lib.course._frames import Frame

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def display_with_still(
    widget: widgets.Widget, still: Frame, alt: str, caption: str
) -> None:
    """Display a widget, and the picture that stands in where it is absent."""
    name = f"primer-still-{uuid.uuid4().hex}"
    style = widgets.HTML(
        f"<style>.{name} {{ display: none }}</style>",
        layout={"display": "none"},
    )
    both = widgets.VBox([widget, style])
    view = {"model_id": both.model_id, "version_major": 2, "version_minor": 0}
    note = "Run this cell to move the figure."
    display({WIDGET_VIEW: view, "text/plain": note}, raw=True)
    html = f'<div class="{name}">{still.html(alt)}{escape(caption)}</div>'
    display({"text/html": html, "text/plain": alt}, raw=True)
