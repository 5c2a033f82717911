"""axe-core finds nothing serious in our own content."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from book_pages import PAGES

# The menus are the theme's, and the inside of a formula is MathJax's.
OUR_CONTENT = {"include": ["article"], "exclude": ["mjx-container"]}
# Left in place, those insides would still double the time that axe takes.
EMPTY_FORMULAS = """document.querySelectorAll('mjx-container').forEach(
  formula => formula.replaceChildren('x'))"""
# Text that is still fading in would be measured as too pale.
NO_FADING = "* { animation: none !important; transition: none !important }"
# Plotting code stays folded: it is long, and is styled as the other cells are.
UNFOLD = """theme => {
  document.documentElement.dataset.theme = theme;
  document.querySelectorAll('article details:not(.hide)').forEach(
    fold => fold.open = true);
}"""


def serious_findings(page, **options):
    options = {"resultTypes": ["violations"], **options}
    violations = Axe().run(page, OUR_CONTENT, options).response["violations"]
    return [
        f"{violation['id']}: {node['html'][:120]} {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in {"serious", "critical"}
        for node in violation["nodes"]
    ]


@pytest.mark.parametrize("name", PAGES)
def test_no_serious_finding_in_light_or_dark_mode(name, visit):
    page = visit(name)
    page.add_style_tag(content=NO_FADING)
    page.evaluate(EMPTY_FORMULAS)
    page.evaluate(UNFOLD, "light")
    assert serious_findings(page) == []
    page.evaluate(UNFOLD, "dark")
    assert serious_findings(page, runOnly=["color-contrast"]) == []


def test_a_picture_without_a_description_is_found(tab):
    tab.set_content("<article><img width=9 height=9></article>")
    assert serious_findings(tab)[0].startswith("image-alt")
