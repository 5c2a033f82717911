"""Put the book's pages into the wheel. Hatchling runs this as it builds one.

The site serves the wheel to everyone, so a page that _toc.yml does not list,
such as a draft of an examination, must stay out of it.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HOME = "primer_lib/course/_export/pages"
SETTINGS = ("_toc.yml", "_chapters.yml", "_config.yml")
ENTRY = re.compile(r"""(?m)^[ -]*(?:root|file): *["']?([^"'#\r\n]+)""")
SHOWN_FILE = re.compile(
    r"(?:\{(?:figure|image|include|literalinclude)\}|load:) +(.+)"
    r"|!\[.*?\]\((?:<(.+?)>|([^\s)]+))"
    r"""|<img\b[^>]*?\bsrc=["']([^"']+)"""
    r"|^\[.+\]: +(\S+\.(?:gif|jpe?g|png|svg|webp))",
    re.MULTILINE,
)


def with_its_files(page: Path, root: Path) -> Iterator[Path]:
    """Yield a page, and each file that it shows."""
    yield page
    for groups in SHOWN_FILE.findall(page.read_text("utf8")):
        name = unquote("".join(groups).strip())
        folder = root if name.startswith("/") else page.parent
        if ":" not in name and (file := folder / name.lstrip("/")).is_file():
            is_page = file.suffix == ".md"
            yield from with_its_files(file, root) if is_page else [file]


class PagesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which reads the pages where they are
            return
        root = Path(self.root).resolve()
        files = [root / name for name in SETTINGS]
        for name in ENTRY.findall(files[0].read_text("utf8")):
            page = root / f"{name.strip().removesuffix('.md')}.md"
            if page.is_file():
                files += with_its_files(page, root)
        for file in map(Path.resolve, files):
            if file.is_relative_to(root) and file.is_file():
                inside = f"{HOME}/{file.relative_to(root).as_posix()}"
                build_data["force_include"][str(file)] = inside
