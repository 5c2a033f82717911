"""Every page works from disk, in a real browser."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import jupytext
import nbformat
import pytest
from book_pages import PAGES, ROOT

PICTURES = """form => Promise.all([...form.querySelectorAll('img')].map(
    image => image.decode().then(() => image.src)))"""
COUNT_FAULTS = """async () => {
  const all = selector => [...document.querySelectorAll(selector)];
  for (const image of all('article img')) image.loading = 'eager';
  await Promise.allSettled(all('article img').map(image => image.decode()));
  const prose = all('article p').map(p => p.textContent).join(' ');
  return {
    unparsed: all('mjx-merror, [data-mjx-error]').length,
    unknown: all('mjx-container [style*=red], mjx-container [fill=red]').length,
    untypeset: all('article .math:not(:has(mjx-container))').length,
    dollars: prose.split('$').length - 1,
    tracebacks: all('.output.traceback, .output.stderr').length,
    broken: all('article img').filter(i => !i.naturalWidth).length,
    undescribed: all('article img').filter(i => i.alt.length < 20).length,
  };
}"""


def pictures_along(control, form):
    """Visit every position of a control by keyboard; return what was shown."""
    captions = control.evaluate("e => JSON.parse(e.dataset.captions)")
    slider = control.locator("[type=range]")
    active = slider if slider.count() else control.locator(":checked")
    start = int(active.input_value())
    active.focus()
    keyboard = control.page.keyboard
    for _ in range(start):
        keyboard.press("ArrowLeft")
    seen = []
    for position, caption in enumerate(captions):
        if position:
            keyboard.press("ArrowRight")
        seen.append(tuple(form.evaluate(PICTURES)))
        if slider.count():
            assert control.locator("output").text_content() == caption
    for _ in captions[start + 1 :]:
        keyboard.press("ArrowLeft")
    return seen


@pytest.mark.parametrize("name", PAGES)
def test_page_is_light_renders_offline_and_works(name, tab, visit, faults):
    requests = []
    tab.on("request", lambda request: requests.append(urlsplit(request.url)))
    page = visit(name)
    files = {url2pathname(url.path) for url in requests if url.scheme == "file"}
    first_load = sum(Path(file).stat().st_size for file in files)
    assert 0 < first_load <= 3e6

    counts = page.evaluate(COUNT_FAULTS)
    assert counts == dict.fromkeys(counts, 0)

    forms = page.locator(".primer-explore").all()
    source = (ROOT / f"{name}.md").read_text("utf8")
    assert len(forms) == len(re.findall(r"^explore\(", source, re.MULTILINE))
    for form in forms:
        for control in form.locator(".primer-control").all():
            label = control.get_attribute("aria-label")
            assert len(set(pictures_along(control, form))) > 1, label

    page.set_viewport_size({"width": 390, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") <= 391
    assert not faults


@pytest.mark.parametrize("name", PAGES)
def test_download_has_the_cells_that_the_page_shows(name, site):
    def code(notebook):
        return [
            cell.source
            for cell in notebook.cells
            if cell.cell_type == "code"
            and "remove-cell" not in cell.metadata.get("tags", [])
        ]

    cells = code(jupytext.read(ROOT / f"{name}.md", fmt="md:myst"))
    page = site / f"{name}.html"
    links = re.findall(r'href="([^"]+\.ipynb)"', page.read_text("utf8"))
    assert len(links) == bool(cells)
    for link in links:
        notebook = nbformat.read(page.parent / link, as_version=4)
        nbformat.validate(notebook)
        assert notebook.cells[0].metadata.tags == ["set-up"]
        assert code(notebook)[1:] == cells
        assert notebook.metadata.kernelspec.name == "python3"


@pytest.mark.parametrize("name", PAGES)
def test_download_is_numbered_as_the_page_is(name, site):
    page = site / f"{name}.html"
    html = page.read_text("utf8")
    for link in re.findall(r'href="([^"]+\.ipynb)"', html):
        cells = nbformat.read(page.parent / link, as_version=4).cells
        text = "\n".join(cell.source for cell in cells)
        equations = re.findall(r'class="eqno">\(([\d.]+)\)', html)
        assert re.findall(r"\\tag\{([\d.]+)\}", text) == equations
        boxes = re.findall(r'class="caption-number">(\w+ [\d.]+)', html)
        headings = r"(?m)^(?:### |\*\*)((?:Exercise|Theorem) [\d.]+)"
        assert re.findall(headings, text) == boxes
