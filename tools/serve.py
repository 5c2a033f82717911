"""Serve the built site to this computer alone: python -m tools.serve."""

import argparse
import contextlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# A browser keeps a reader's work by address, so the port must not wander.
PORT = 8642


class Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        # Windows may call a script plain text, which a worker refuses to run.
        is_script = str(path).endswith(".js")
        return "text/javascript" if is_script else super().guess_type(path)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuild shows at once
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the reader moved on
            super().handle()

    def log_message(self, *_: Any) -> None:
        """Keep the address on the screen."""


def server(folder: Path, port: int) -> ThreadingHTTPServer:
    handler = partial(Handler, directory=str(folder))
    return ThreadingHTTPServer(("127.0.0.1", port), handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="_build/html")
    parser.add_argument("--port", type=int, default=PORT)
    options = parser.parse_args()
    if not (options.folder / "index.html").exists():
        parser.error(f"{options.folder} has no site. Run `make book` first.")
    try:
        running = server(options.folder, options.port)
    except OSError:
        running = server(options.folder, 0)
        print(
            f"Port {options.port} is taken, so this is another. Work that you "
            "saved at the usual address is still there, and not at this one."
        )
    address = f"http://127.0.0.1:{running.server_port}/"
    print(f"The book is at {address}\nPress Ctrl+C to stop.", flush=True)
    with running, contextlib.suppress(KeyboardInterrupt):
        running.serve_forever()


if __name__ == "__main__":
    main()
