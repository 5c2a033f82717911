"""Playgrounds in the page, by mouse, finger and keyboard."""

import json
import re

import numpy as np
import pytest
from live_page import FIRST_CHAPTER, RIGHT, Answer, View
from playwright.sync_api import expect
from situations import EVERY_MODEL, UNSUPERVISED, picture

from primer_lib.course.playgrounds._data import DATA
from primer_lib.course.playgrounds._models import MODELS

# People hold addresses in this form, so it must always open.
VERSION_1 = (
    "#data=blank&model=svm,kernel:linear,C:1000,gamma:0.5,degree:3"
    "&model=neighbours,n_neighbors:1,weights:uniform,p:2"
    "&query=0.5,0&points=-1,0,0_1,0,1&v=1"
)
KEEP_ANSWERS = """window.answers = [];
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener('message', ({data}) => answers.push(data.answer));
  }
}"""


def test_the_page_and_cpython_give_the_same_scores(browse, new_tab):
    tab = new_tab()
    tab.add_init_script(KEEP_ANSWERS)
    view = View(browse("playground", tab=tab))
    three_classes = [("penguins", name) for name in MODELS["classify"]]
    for data, name in EVERY_MODEL + three_classes + UNSUPERVISED:
        rows = "_".join(f"{x},{y},{k:.0f}" for x, y, k in DATA[data].points)
        count = tab.evaluate("answers.length")
        fragment = f"#data={data}&model={name}&query=0,0&points={rows}&v=1"
        tab.evaluate("fragment => location.hash = fragment", fragment)
        tab.wait_for_function(f"answers.slice({count}).some(Boolean)")
        (drawn,) = json.loads(tab.evaluate("answers.at(-1)"))["panels"]
        expected = picture(data, name)["scores"]
        if not expected:
            assert drawn["facts"] == picture(data, name)["facts"]
        assert drawn["scores"] == pytest.approx(expected, abs=1e-6), name
        shown = [float(x.strip("%").replace("−", "-")) for x in view.scores]
        scale = 100 if DATA[data].classes else 1
        assert [x / scale for x in shown] == pytest.approx(expected, abs=6e-4)


def test_the_mouse_adds_drags_relabels_removes_and_shares(browse):
    view = View(
        browse("playground", permissions=["clipboard-read", "clipboard-write"])
    )
    view.choose("Data", "blank")
    view.choose("kernel", "linear")
    view.root.get_by_role("slider", name="C", exact=True).press("End")
    expect(view.problem).to_contain_text("no points")
    view.click(-1, 0)
    view.click(1, 0)
    expect(view.problem).to_contain_text("one class")
    view.press("Relabel")
    view.click(1, 0)
    expect(view.problem).to_be_empty()
    expect(view.facts).to_contain_text("The margins are 2")
    narrow = view.drawing
    view.drag((1, 0), (2, 0))
    assert view.drawing != narrow
    view.press("Undo")
    assert view.drawing == narrow
    view.press("Remove")
    view.click(-1, 0)
    expect(view.points).to_have_count(1)
    view.press("Undo")

    view.root.get_by_label("Compare two models").check()
    view.choose("Second model", "neighbours")
    expect(view.root.locator(".pg-problem").last).to_contain_text("lower k")
    view.root.get_by_role("slider", name="neighbours k").press("Home")
    view.press("Copy a link to this")
    link = view.page.evaluate("navigator.clipboard.readText()")
    view.page.wait_for_function("link => location.href === link", arg=link)
    friend = View(browse("playground", link[link.index("#") :]))
    assert (friend.drawing, friend.scores) == (narrow, ["100%", "100%"])


def test_an_address_of_version_1_opens_and_the_cursor_has_neighbours(browse):
    view = View(browse("playground", VERSION_1))
    expect(view.facts).to_contain_text("The margins are 2 apart")
    second = view.root.locator(".pg-panel").last
    expect(second).to_contain_text("Nearest to the star: 1 orange")
    second.locator(".pg-plot").hover(position={"x": 80, "y": 80})
    expect(second).to_contain_text("Nearest to the cursor: 1 blue")


def test_a_bad_address_is_refused_before_python_starts(browse):
    view = View(browse("playground"))
    start = view.drawing
    for old, new, cause in [
        ("points=", "points=" + "0,0,0_" * 199, "201 points"),
        ("points=", "points=" + "0,0,0_" * 700, "longer than 4000"),
        ("1&v=1", "", "its end is missing"),
        ("v=1", "v=2", "newer edition"),
        ("-1,0,0", "-1,9,0", "not a point"),
        ("-1,0,0", "-1,0,3", "not a point"),
        ("blank", "<img src=x>", "no data called “<img src=x>”"),
        ("svm", "constructor", "no model called"),
        ("linear", "print(1)", "no kernel called"),
        ("C:1000", "C:1e9", "C must be a number from"),
        ("C:1000", "source:1", "no setting called"),
    ]:
        view.page.evaluate(
            "x => location.hash = x", VERSION_1.replace(old, new)
        )
        expect(view.root.locator(".primer-notice").first).to_contain_text(cause)
    assert view.drawing == start
    assert view.page.workers == []


def test_the_limit_on_points_is_stated(browse):
    full = VERSION_1.replace("points=", "points=" + "-2.55,-2.55,0_" * 198)
    view = View(browse("playground", full))
    view.click(2, 2)
    expect(view.root).to_contain_text("at most 200 points")
    expect(view.points).to_have_count(200)


def test_editing_the_algorithm_moves_the_boundary(browse):
    view = View(browse("playground"))
    start = view.drawing
    view.root.get_by_text("Your own code").first.click()
    editor = view.root.locator(".cm-content")
    expect(editor).to_contain_text("def rbf_kernel")

    def run(code):
        editor.click()
        view.page.keyboard.press("Control+a")
        view.page.keyboard.insert_text(code)
        view.press("Run my code")

    kernel = """def rbf_kernel(X, Z=None, gamma=1.0):
    return (1 + X @ (X if Z is None else Z).T) ** 2"""
    run(kernel)
    assert view.drawing not in {start, ""}
    assert "rbf_kernel" not in view.page.url
    view.press("Use the library's")
    assert view.drawing == start

    run(kernel.replace("** 2", "** two"))
    expect(view.root.locator(".primer-faulty")).to_contain_text("** two")
    expect(view.root.locator(".pg-own pre").first).to_contain_text("NameError")
    run("while True: pass")
    view.press("Stop")
    expect(view.root).to_contain_text("The library's code is back")
    assert view.drawing == start

    # The draft is kept, and does not run by itself.
    view.page.reload()
    assert view.drawing == start
    view.root.get_by_text("Your own code").first.click()
    expect(editor).to_have_text("while True: pass")


def test_the_keyboard_plays_the_perceptron_and_meets_its_challenge(browse):
    view = View(browse("first-models/perceptron"), window=(-1, 2))
    keyboard, address = view.page.keyboard, view.page.url
    view.root.get_by_role("button", name="Play").press("Enter")
    expect(view.facts).to_contain_text("It starts from w = (0, 0)")
    expect(view.facts).to_contain_text("Update 11 of 11")
    view.root.get_by_role("slider").press("ArrowLeft")
    expect(view.facts).to_contain_text("Update 10 of 11")

    view.root.get_by_role("button", name="Remove").focus()
    for key in "Tab", "p", "ArrowLeft", "ArrowDown", "ArrowLeft":
        keyboard.press(key)
    spoken = view.root.locator(".pg-spoken")
    expect(spoken).to_contain_text("Point 4 of 4, class 1, x₁ 0.5, x₂ 0.75")
    view.settle()
    expect(view.verdict).to_be_empty()
    keyboard.press("ArrowDown")
    expect(view.verdict).to_contain_text("Solved")
    keyboard.press("a")
    keyboard.press("l")
    expect(spoken).to_contain_text("Point 5 of 5, class 1")
    keyboard.press("Delete")
    expect(view.points).to_have_count(4)
    assert view.page.url == address


def test_a_finger_drags_the_star_and_elsewhere_scrolls_the_page(browse):
    phone = {"width": 390, "has_touch": True, "is_mobile": True}
    view = View(
        browse("first-models/nearest-neighbours", **phone), window=(0, 4)
    )
    screen = view.page.context.new_cdp_session(view.page)

    def swipe(start, end):
        """Return how far the page scrolled."""
        (x, y), (_, last) = view.pixel(*start), view.pixel(*end)
        before = view.page.evaluate("scrollY")
        for step in range(7):
            touches = [{"x": x, "y": y + (last - y) * step / 5}] * (step < 6)
            kind = {0: "touchStart", 6: "touchEnd"}.get(step, "touchMove")
            screen.send(
                "Input.dispatchTouchEvent",
                {"type": kind, "touchPoints": touches},
            )
        return view.page.evaluate("scrollY") - before

    assert swipe((2, 2), (2, 2.75)) == 0
    expect(view.verdict).to_contain_text("Solved")
    view.root.get_by_role("button", name="Add B").tap()
    view.page.touchscreen.tap(*view.pixel(3.5, 2))
    expect(view.points).to_have_count(5)
    assert swipe((0.3, 0.3), (0.3, 2)) > 0
    expect(view.points).to_have_count(5)
    assert view.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_challenge_is_judged_where_the_point_is_dropped(browse):
    view = View(browse("kernels/margins"))
    view.drag((2.3, 1.9), (2.3, 1.5))
    view.page.mouse.down()
    for place in (2.25, 0.25), (-2, -0.5):  # the first would meet it
        view.page.mouse.move(*view.pixel(*place))
        view.settle()
    view.page.mouse.up()
    expect(view.verdict).to_be_empty()
    view.drag((-2, -0.5), (2.25, 0.25))
    expect(view.verdict).to_contain_text("Solved.")
    view.press("Undo")
    expect(view.verdict).to_contain_text("Solved earlier")


def test_an_experiment_sets_itself_up_and_a_network_plays(browse):
    view = View(browse("playground"))
    view.choose("Experiment", "Watch a network learn")
    expect(view.root).to_contain_text("Each small square")
    expect(view.root.locator("canvas")).to_have_count(24)
    untrained = view.scores
    view.press("Play")
    expect(view.root.locator(".pg-score b").first).to_have_text("100%")
    view.press("Pause")
    assert view.scores != untrained


def test_a_chapters_situation_opens_in_the_full_playground(browse):
    view = View(browse("first-models/gradient-descent"))
    view.drag((1.4, 1), (2.9, 1))
    expect(view.problem).to_contain_text("Training diverged")
    expect(view.verdict).to_contain_text("Solved")
    view.root.get_by_role("link").click()
    view.page.wait_for_url("**/playground.html#*")
    expect(view.problem).to_contain_text("Training diverged")
    view.root.get_by_role("slider", name="learning rate").press("Home")
    expect(view.problem).to_be_empty()


def test_a_dropped_centre_collapses_a_component(browse):
    view = View(browse("playground"))
    view.choose("Data", "slanting")
    view.choose("Model", "mixture")
    expect(view.facts).not_to_contain_text("collapsed")
    view.press("Add a starting centre")
    view.click(2.8, -2.1)
    expect(view.facts).to_contain_text("has collapsed onto 1 point")
    view.root.get_by_role("slider", name="steps").press("Home")
    expect(view.facts).to_contain_text("At the start")
    view.root.get_by_label("Compare two models").check()
    expect(view.root.locator(".pg-panel").last).to_contain_text("inertia")


def test_the_network_reads_digits_drawn_by_mouse_and_by_keyboard(browse):
    tab = browse("further/convolutional-networks")
    pad, said = tab.locator(".pg-plot"), tab.locator(".pg-title")
    first = said.text_content()
    tab.get_by_role("button", name="Example 2").click()
    assert said.text_content() != first
    assert tab.workers == []

    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    for step, angle in enumerate(np.linspace(0, 2 * np.pi, 25)):
        x, y = 0.5 + 0.22 * np.cos(angle), 0.5 + 0.38 * np.sin(angle)
        tab.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["width"])
        if step == 0:
            tab.mouse.down()
    tab.mouse.up()
    expect(said).to_contain_text("It reads 0")
    tab.get_by_role("button", name="Undo").click()
    expect(said).to_have_text("The pad is empty.")
    for key in ["ArrowUp"] * 5 + ["Space"] + ["ArrowDown"] * 9 + ["Space"]:
        pad.press(key)
    expect(said).to_contain_text("It reads 1")


def test_a_suggested_edit_is_brought_into_view(browse):
    view = View(browse("first-models/perceptron"))
    view.root.get_by_text("Your own code").first.click()
    expect(view.root.locator(".cm-content")).to_contain_text("def perceptron")
    view.root.locator(".pg-idea").click()
    view.root.locator(".cm-scroller").scroll_into_view_if_needed()
    changed = view.root.locator(
        ".cm-line", has_text=re.compile(r"^\s+b = 0.0$")
    )
    expect(changed).to_be_in_viewport()


def test_large_counts_survive_the_pages_32_bit_integers(browse):
    answer = Answer(browse(FIRST_CHAPTER))
    claims = """import numpy as np
from primer_lib.metrics import roc_auc_score
from primer_lib.model_selection import train_test_split
rank = np.arange(100_000)
assert roc_auc_score(rank >= 50_000, rank) == 1
assert len(train_test_split(rank, stratify=rank % 2)[0]) == 75_000
"""
    assert answer.check(claims + RIGHT) == "correct"
