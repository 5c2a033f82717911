"""Use a page's editors and playgrounds as a reader does."""

import json

from playwright.sync_api import expect

FIRST_CHAPTER = "first-models/linear-regression"
RIGHT = """def fit_line(x, y):
    p = x - x.mean()
    w = p @ y / (p @ p)
    return w, y.mean() - w * x.mean()"""
WRONG = RIGHT.replace("y.mean() - w * x.mean()", "y.mean()")


class Part:
    def __init__(self, page, root):
        self.page, self.root = page, root

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()


class Answer(Part):
    """An exercise's box. By default it is the page's first."""

    def __init__(self, page, root=None):
        super().__init__(page, root or page.locator(".primer-answer").first)
        self.editor = self.root.locator(".cm-content")
        self.output = self.root.locator("pre[role=status]")
        self.notice = self.root.locator(".primer-notice")
        self.versions = self.root.locator(".primer-versions pre")
        self.root.scroll_into_view_if_needed()
        self.editor.wait_for()

    @property
    def code(self):
        return "\n".join(self.root.locator(".cm-line").all_text_contents())

    def type(self, code):
        self.editor.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def check(self, code=None):
        """Return the status of the result, or "" if there is none."""
        if code is not None:
            self.type(code)
        self.press("Check")
        expect(self.root.get_by_role("button", name="Check")).to_be_enabled()
        return self.output.get_attribute("data-status")


class View(Part):
    """A page's playground, and the first of its plots."""

    def __init__(self, page, window=(-3, 3)):
        super().__init__(page, page.locator(".pg"))
        self.window = window
        self.plot = self.root.locator(".pg-plot").first
        self.points = self.plot.locator(".pg-points path")
        self.facts = self.root.locator(".pg-facts").first
        self.problem = self.root.locator(".pg-problem").first
        self.verdict = self.root.locator(".pg-verdict")
        self.settle()

    def settle(self):
        expect(self.root).to_have_attribute("data-state", "idle")

    def pixel(self, x, y):
        self.plot.evaluate(
            "e => e.scrollIntoView({block: 'center', behavior: 'instant'})"
        )
        box, (low, high) = (
            self.plot.locator(".pg-edge").bounding_box(),
            self.window,
        )
        scale = box["width"] / (high - low)
        return box["x"] + scale * (x - low), box["y"] + scale * (high - y)

    def drag(self, start, end):
        start, end = self.pixel(*start), self.pixel(*end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=5)
        self.page.mouse.up()
        self.settle()

    def click(self, x, y):
        self.page.mouse.click(*self.pixel(x, y))
        self.settle()

    def choose(self, label, value):
        self.root.get_by_label(label, exact=True).select_option(value)
        self.settle()

    @property
    def drawing(self):
        self.settle()
        return self.plot.locator(".pg-layers").first.inner_html()

    @property
    def scores(self):
        self.settle()
        return self.root.locator(".pg-score b").all_text_contents()


def stored(page, name="exercise/fit_line"):
    text = page.evaluate("key => localStorage[key]", f"ml-primer/{name}")
    return json.loads(text)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value
