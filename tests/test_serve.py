"""`make serve` prints an address on this computer, at which the site is."""

import re
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

from book_pages import ROOT

SERVE = [sys.executable, "-m", "tools.serve"]


def test_a_taken_port_gives_another_and_says_so(tmp_path):
    (tmp_path / "index.html").write_text("the book")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*SERVE, tmp_path, "--port", str(taken.getsockname()[1])]
        with subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert "is taken" in server.stdout.readline()
                address = re.search(
                    r"http://127\.0\.0\.1:\d+/", server.stdout.readline()
                )
                with build_opener(ProxyHandler({})).open(address[0]) as page:
                    assert page.read() == b"the book"
            finally:
                server.terminate()


def test_a_folder_with_no_site_is_refused(tmp_path):
    done = subprocess.run([*SERVE, tmp_path], cwd=ROOT, capture_output=True)
    assert done.returncode == 2
    assert b"make book" in done.stderr
