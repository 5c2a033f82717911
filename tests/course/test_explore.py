import json
import re

import ipywidgets
import pytest

from primer_lib.course import (
    Choice,
    Slider,
    Steps,
    _display,
    _saved,
    explore,
    panels,
)
from primer_lib.course._frames import render
from primer_lib.course._layout import Layouts


def draw(slope=1, style="-", top=3):
    fig, (left, right) = panels(2, height=1.5)
    left.plot([0, 1], [0, 1 / slope], style)
    left.set_ylim(0, top)
    right.set_axis_off()
    return fig


@pytest.fixture
def shown(monkeypatch):
    """What `explore` hands to the notebook."""
    outputs = []
    monkeypatch.delenv("PRIMER_STATIC", raising=False)
    for module in (_display, _saved):
        monkeypatch.setattr(module, "display", lambda o, **_: outputs.append(o))
    return outputs


def live(shown):
    """Return the widget that the first output stands for."""
    model = shown[0][_saved.WIDGET_VIEW]["model_id"]
    box = ipywidgets.widget_serialization["from_json"](f"IPY_MODEL_{model}", 0)
    return box.children[0]


@pytest.fixture
def on_site(shown, monkeypatch):
    monkeypatch.setenv("PRIMER_STATIC", "1")


def test_live_control_redraws_the_figure(shown):
    explore(draw, "alt", slope=Slider("slope", [1, 2, 3], start=2))
    row, picture = live(shown).children
    assert picture.value == render(draw(2)).html("alt")
    row.children[0].index = 2
    assert picture.value == render(draw(3)).html("alt")


def test_live_steps_stop_at_the_ends(shown):
    explore(draw, "alt", slope=Steps("slope", [1, 2]))
    slider, back, play, forward = live(shown).children[0].children
    assert isinstance(play, ipywidgets.Play)
    visited = []
    for button in (back, forward, forward, back):
        button.click()
        visited.append(slider.index)
    assert visited == [0, 1, 1, 0]


@pytest.mark.parametrize(("control", "slope"), [(Slider, 1), (Steps, 3)])
def test_a_saved_figure_is_at_its_start_or_its_last_step(control, slope, shown):
    explore(draw, "alt", slope=control("slope", [1, 2, 3]))
    assert render(draw(slope)).html("alt") in shown[1]["text/html"]


def test_error_in_a_live_callback_is_raised_and_replaces_the_picture(shown):
    explore(draw, "alt", slope=Slider("slope", [1, 0]))
    row, picture = live(shown).children
    with pytest.raises(ZeroDivisionError):
        row.children[0].index = 1
    assert "ZeroDivisionError" in picture.value
    assert "<img" not in picture.value
    row.children[0].index = 0
    assert "<img" in picture.value


@pytest.mark.usefixtures("on_site")
def test_site_gets_every_position_with_the_last_control_fastest(shown):
    styles = Choice("style", {"solid": "-", "dotted": ":"}, start="dotted")
    explore(draw, "alt", slope=Slider("slope", [1, 2]), style=styles)
    html = shown[0]["text/html"]
    frames = json.loads(re.search(r'json">(.*)</script>', html)[1])
    assert frames == [
        list(render(draw(slope, style)).sources)
        for slope in (1, 2)
        for style in "-:"
    ]
    form, _, on_paper = html.partition("</form>")
    assert re.findall(r'src="([^"]+)"', form) == frames[1]
    assert re.findall(r'src="([^"]+)"', on_paper) == frames[1] + frames[2]


@pytest.mark.usefixtures("on_site")
def test_error_on_the_site_names_the_position():
    with pytest.raises(ZeroDivisionError, match="'slope': 0"):
        explore(draw, "alt", slope=Slider("slope", [1, 0]))


@pytest.mark.usefixtures("on_site")
def test_site_refuses_too_many_frames_before_drawing_one():
    with pytest.raises(ValueError, match="101 positions"):
        explore(draw, "alt", slope=Slider("slope", range(101)))


@pytest.mark.usefixtures("on_site")
def test_site_refuses_a_control_that_does_nothing():
    with pytest.raises(ValueError, match="'idle' never changes"):
        explore(lambda idle: draw(), "alt", idle=Slider("idle", [1, 2]))


@pytest.mark.usefixtures("on_site")
def test_labels_stay_text(shown):
    markup = '"><b>bold</b></script>'
    options = {markup: 1, "plain": 2}
    explore(
        draw, markup, slope=Steps(markup, options), top=Choice(markup, options)
    )
    assert "<b>" not in shown[0]["text/html"]
    assert shown[0]["text/html"].count("</script>") == 1


def test_wider_tick_labels_get_a_layout_of_their_own():
    layouts = Layouts()
    render(draw(top=3), layouts)
    assert render(draw(top=30000), layouts) == render(draw(top=30000))


def test_misuse_is_explained(shown):
    with pytest.raises(TypeError, match="return fig"):
        explore(lambda slope: None, "alt", slope=Slider("slope", [1, 2]))
    with pytest.raises(TypeError, match="slope must be a Slider"):
        explore(draw, "alt", slope=[1, 2])
    with pytest.raises(ValueError, match="cannot start at 3"):
        Slider("slope", [1, 2], start=3)
    with pytest.raises(ValueError, match="two options"):
        Slider("slope", [1])
