"""The built site, published on this computer."""

from threading import Thread

import pytest
from book_pages import ROOT

from tools.serve import server


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The site's address, which has a path, as on GitHub Pages."""
    root = tmp_path_factory.mktemp("host")
    (root / "ml").symlink_to(ROOT / "_build/html")
    with server(root, 0) as running:
        Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/ml"
        running.shutdown()
