"""What a reader does on the site: play, search, unfold, download, navigate."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

CHAPTER = "book/first-models/linear-regression"
PHONE = {"width": 390, "height": 844}


def test_steps_move_by_button_and_play_to_the_end(visit):
    figure = visit("book/index").locator(".primer-explore")
    slider = figure.get_by_role("slider")
    last = int(slider.get_attribute("max"))
    slider.press("End")
    figure.get_by_role("button", name="Next").press("Enter")
    expect(slider).to_have_value(str(last))
    for _ in range(2):
        figure.get_by_role("button", name="Back").press("Enter")
    expect(slider).to_have_value(str(last - 2))

    before = figure.locator("img").get_attribute("src")
    figure.get_by_role("button", name="Play").press("Enter")
    expect(slider).to_have_value(str(last))
    expect(figure.get_by_role("button", name="Play")).to_be_visible()
    assert figure.locator("img").get_attribute("src") != before


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_deeper_section_looks_different(visit, theme):
    page = visit(CHAPTER)
    page.evaluate("x => document.documentElement.dataset.theme = x", theme)
    look = "x => getComputedStyle(x).backgroundColor"
    looks = {
        ("Going deeper" in x.locator("h2").text_content(), x.evaluate(look))
        for x in page.locator("article section:has(> h2)").all()
    }
    assert len(looks) == len({tint for _, tint in looks}) == 2


@pytest.mark.parametrize("screen", [PHONE, {"width": 1200, "height": 700}])
def test_the_way_in_is_on_the_first_screen(screen, tab, visit):
    tab.set_viewport_size(screen)
    start = visit("book/index").get_by_role("link", name="Start here")
    expect(start).to_be_in_viewport(ratio=1)
    start.click()
    expect(tab.locator("article h1")).to_contain_text("What learning is")


def test_phone_menu_leads_to_a_chapter_whose_panels_stack(tab, visit):
    tab.set_viewport_size(PHONE)
    page = visit("book/index")
    page.locator(".primary-toggle:visible").click()
    page.locator("dialog[open]").get_by_text("Linear regression").click()
    page.wait_for_url(f"**/{CHAPTER}.html")
    panels = page.locator(".primer-explore").first.locator("img")
    upper, lower = (panels.nth(k).bounding_box() for k in range(2))
    assert lower["y"] >= upper["y"] + upper["height"] - 1
    assert upper["width"] > 300


def test_solution_code_is_folded_until_asked_for(visit):
    solution = visit(CHAPTER).locator(".solution:has(pre)").first
    listing = solution.locator("pre")
    expect(listing).to_be_hidden()
    solution.get_by_text("Exercise 1.2").click()
    expect(listing).to_be_visible()
    expect(listing.locator(".k").first).to_have_text("def")


@pytest.fixture(params=["disk", "http"])
def address(request, site):
    if request.param == "disk":
        yield site.as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_each_download_saves_its_file(address, tab, site, faults):
    tab.goto(f"{address}/{CHAPTER}.html")
    for name in ("01-linear-regression.ipynb", f"{CHAPTER}.md"):
        original = site / "_sources" / name
        tab.get_by_role("button", name="Download this page").hover()
        with tab.expect_download() as download:
            tab.locator(".dropdown-menu a", has_text=original.suffix).click()
        assert download.value.suggested_filename == original.name
        assert download.value.path().read_bytes() == original.read_bytes()
    assert not faults


def test_a_downloaded_notebook_runs_elsewhere_with_widgets(site, tmp_path):
    notebook = nbformat.read(site / "_sources/00-welcome.ipynb", as_version=4)
    NotebookClient(notebook).execute(cwd=tmp_path)
    kinds = [
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for kind in output.data
    ]
    assert "application/vnd.jupyter.widget-view+json" in kinds


def test_an_api_entry_leads_to_the_chapter_that_prints_it(visit):
    page = visit("book/reference/api")
    entry = page.locator("[id='primer_lib.activations.sigmoid'] + dd")
    entry.locator("p", has_text="Printed in").locator("a").first.click()
    page.wait_for_url("**/logistic-regression.html")


def test_an_api_entry_leads_to_the_estimator_that_it_refers_to(visit):
    page = visit("book/reference/api")
    entry = page.locator(
        "[id='primer_lib.ensemble.RandomForestRegressor'] + dd"
    )
    entry.get_by_role("link", name="DecisionTreeClassifier").first.click()
    page.wait_for_url("**#primer_lib.tree.DecisionTreeClassifier")
