"""Run code that a reader typed into a page, and put its errors into words."""

import contextlib
import io
import linecache
import traceback
from collections.abc import Iterator
from typing import Any

from primer_lib.course._advice import advice

FILE = "<your code>"
MOST_PRINTED = 4_000  # characters


def run(source: str, namespace: dict[str, Any]) -> None:
    """Execute the source, so that a traceback can quote its lines."""
    linecache.cache[FILE] = len(source), None, source.splitlines(True), FILE
    exec(compile(source, FILE, "exec"), namespace)


def defined(name: str, namespace: dict[str, Any]) -> Any:
    """Return the function or class that the reader's code had to define."""
    if not callable(namespace.get(name)):
        raise NameError(f"the code must define {name}. Keep that name.")
    return namespace[name]


def line_of(error: BaseException) -> int | None:
    """Return the last line of the reader's code on the way to an error."""
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == FILE]
    return lines[-1] if lines else None


def describe(error: BaseException) -> str:
    """Return an error's kind and text, and the reader's line if it has one."""
    detail = error.msg if isinstance(error, SyntaxError) else str(error)
    text = f"{type(error).__name__}: {detail[:MOST_PRINTED]}"
    if isinstance(error, ModuleNotFoundError):
        text += "\nA page has NumPy, primer_lib and Python's own modules."
    if line := line_of(error):
        quoted = linecache.getline(FILE, line).strip()
        text += f"\nin line {line} of your code:\n    {quoted}"
    return "\n".join([text, *getattr(error, "__notes__", []), *advice(error)])


class FirstPage(io.StringIO):
    """Keeps only the start, since an endless loop could fill the memory."""

    is_cut = False

    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if not self.is_cut:
            self.is_cut = len(text) > room
            super().write(text[:room] + "\n... (cut short)" * self.is_cut)
        return len(text)


@contextlib.contextmanager
def printing() -> Iterator[FirstPage]:
    """Yield what gathers all that is printed inside, warnings included."""
    page = FirstPage()
    with contextlib.redirect_stdout(page), contextlib.redirect_stderr(page):
        yield page
