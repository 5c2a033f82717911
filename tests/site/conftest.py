"""A browser, and the built site to open in it."""

import shutil
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from tools.serve import server

ROOT = Path(__file__).parents[2]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")
PATIENCE = 90_000  # milliseconds, for Python to start on a busy machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def site():
    folder = ROOT / "_build/html"
    if not (folder / "index.html").exists():
        pytest.fail("The site is not built. Run `make book` first.")
    return folder


# Playwright holds an event loop while it runs, so it must not outlive a file.
@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip(
            "Browser tests need `chromium` on PATH. On Debian, run "
            "`sudo apt-get install chromium`; elsewhere, see chromium.org."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def faults():
    """Script errors, failed loads and outside requests of the `tab`."""
    return []


@pytest.fixture
def new_tab(browser, faults):
    """Open a tab in a browser of its own, or beside another tab."""
    contexts = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def note_missing_file(request):
        if "NOT_FOUND" in request.failure:
            faults.append(f"missing file: {request.url}")

    def opened(beside=None, width=1200, **options):
        viewport = {"width": width, "height": 900}
        if not beside:
            contexts.append(browser.new_context(viewport=viewport, **options))
        tab = (beside.context if beside else contexts[-1]).new_page()
        tab.set_default_timeout(PATIENCE)
        tab.on(
            "pageerror", lambda error: faults.append(f"script error: {error}")
        )
        tab.on("requestfailed", note_missing_file)
        tab.route(lambda url: not url.startswith(LOCAL), refuse)
        return tab

    yield opened
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture(scope="session")
def host(site, tmp_path_factory):
    """The address of the book's pages, served under a sub-path."""
    root = tmp_path_factory.mktemp("host")
    (root / "my course").symlink_to(site)
    with server(root, 0) as running:
        Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/my%20course/book"
        running.shutdown()


@pytest.fixture
def browse(new_tab, host, faults):
    """Open a served page, in which no script may fail or reach outside."""

    def opened(name, fragment="", tab=None, **options):
        tab = tab or new_tab(reduced_motion="reduce", **options)
        tab.goto(f"{host}/{name}.html{fragment}")
        tab.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return tab

    yield opened
    assert faults == []


@pytest.fixture
def visit(tab, site):
    def open_page(name):
        tab.goto((site / f"{name}.html").as_uri())
        tab.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return tab

    return open_page
