"""The book's figures and the reader's settings leave each other alone."""

import io

import matplotlib.style
import numpy as np
import pytest
from IPython.core.events import EventManager, available_events
from matplotlib.figure import Figure
from PIL import Image

from primer_lib.course import Slider, _display, _style, explore, panels
from primer_lib.course._frames import render

STYLES = [
    "dark_background",
    "ggplot",
    {"font.size": 40, "axes.titlecolor": "white", "figure.dpi": 20},
]


def draw(slope=1):
    fig, ax = panels(height=2)
    ax.plot([0, 1], [0, slope], label="line")
    ax.set(title="title", xlabel="x", ylim=(0, 2))
    ax.legend()
    return fig


@pytest.fixture(autouse=True)
def default_settings():
    _style.restore_style()  # Other tests make figures and never show them.
    with matplotlib.style.context("default"):
        yield
        _style.restore_style()


@pytest.mark.parametrize("style", STYLES)
def test_a_readers_style_changes_no_figure_and_is_kept(style, monkeypatch):
    shown = []
    monkeypatch.delenv("PRIMER_STATIC", raising=False)
    monkeypatch.setattr(
        _display, "display_with_still", lambda widget, *_: shown.append(widget)
    )
    first, second = render(draw(1)), render(draw(2))
    explore(draw, "alt", slope=Slider("slope", [1, 2]))
    row, picture = shown[0].children

    matplotlib.style.use(style)
    settings = matplotlib.rcParams.copy()
    row.children[0].index = 1
    assert picture.value == second.html("alt")
    figures = draw(1), draw(2)
    assert [render(figure) for figure in figures] == [first, second]
    assert matplotlib.rcParams.copy() == settings


def test_a_cell_that_shows_no_figure_gives_the_settings_back(monkeypatch):
    class Shell:
        events = EventManager(None, available_events)

    monkeypatch.setattr(_style, "get_ipython", Shell)
    matplotlib.style.use("dark_background")
    draw()
    Shell.events.trigger("post_execute")
    assert matplotlib.rcParams["text.color"] == "white"


def test_a_figure_saved_in_a_dark_style_keeps_its_white_ground():
    matplotlib.style.use("dark_background")
    figure, file = draw(), io.BytesIO()
    render(figure)
    figure.savefig(file)
    assert np.mean(Image.open(file).convert("L")) > 240


def test_a_readers_own_figure_is_shown_in_the_readers_style():
    matplotlib.style.use("dark_background")
    figure = Figure(figsize=(2, 1))
    ax = figure.add_subplot()
    render(figure)
    assert ax.get_xticklabels()[0].get_color() == "white"
