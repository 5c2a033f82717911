"""The keyboard reaches what matters soon, and always shows where it is."""

import io

import numpy as np
import pytest
from live_page import Answer
from PIL import Image
from playwright.sync_api import expect

CHAPTER = "book/first-models/perceptron"
STILL = """* {
  transition: none !important; scroll-behavior: auto !important }
  .tooltip { display: none }"""
# The first of each kind of control that the Tab key can reach.
KINDS = """() => {
  const kinds = new Map();
  for (const e of document.querySelectorAll('*')) {
    if (e.tabIndex < 0 || !e.checkVisibility({visibilityProperty: true})) {
      continue;
    }
    const kind = [e.tagName, e.type, e.className, e.parentElement.className];
    if (!kinds.has(`${kind}`)) kinds.set(`${kind}`, e);
  }
  return [...kinds.values()];
}"""
FOCUS = """e => {
  e.scrollIntoView({block: 'center'});
  e.focus({focusVisible: true});
  const {left, top, right, bottom} = e.getClientRects()[0];
  const x = Math.max(left - 8, 0), y = Math.max(top - 8, 0);
  return {x, y, width: Math.min(right + 8, innerWidth) - x,
          height: Math.min(bottom + 8, innerHeight) - y};
}"""
RING = {"light": (0xC1, 0x32, 0xAF), "dark": (0xE4, 0x7F, 0xD7)}


def ring_pixels(page, clip, theme):
    picture = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
    return np.all(np.abs(np.asarray(picture, int) - RING[theme]) < 12, -1).sum()


@pytest.mark.parametrize(("theme", "width"), [("light", 1200), ("dark", 390)])
def test_every_kind_of_control_shows_a_focus_ring(tab, visit, theme, width):
    tab.set_viewport_size({"width": width, "height": 900})
    tab.emulate_media(color_scheme=theme)
    page = visit(CHAPTER)
    page.add_style_tag(content=STILL)
    for editor in page.locator(".primer-editor").all():
        Answer(page, editor)  # waits for CodeMirror to take its place
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Tab")
    controls = page.evaluate_handle(KINDS).get_properties().values()
    assert len(controls) > 10
    ringless = []
    for control in controls:
        clip = control.evaluate(FOCUS)
        # A ring three pixels wide, of which half may be clipped or rounded.
        enough = 3 * (clip["width"] + clip["height"] - 32)
        if min(clip["width"], clip["height"]) <= 0 or (
            ring_pixels(page, clip, theme) < max(enough, 20)
        ):
            ringless.append(control.evaluate("e => e.outerHTML.slice(0, 120)"))
    assert ringless == []


def test_a_chapters_first_slider_is_a_few_presses_away(visit):
    page = visit("book/kernels/soft-margins")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # Skip to main content
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.type") == "range":
            return
    pytest.fail("Forty presses of Tab did not reach a slider.")


def test_arrow_keys_scroll_wide_code_and_do_not_turn_the_page(tab, visit):
    tab.set_viewport_size({"width": 390, "height": 844})
    page = visit(CHAPTER)
    listing = page.locator("pre.primer-scrolls:visible").first
    listing.press("ArrowRight")
    expect(listing).not_to_have_js_property("scrollLeft", 0)
    assert page.url.endswith(f"{CHAPTER}.html")
