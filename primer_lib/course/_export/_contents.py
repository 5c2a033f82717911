"""Which pages the book has, what each is called, and where it is published."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from primer_lib.course._export._labels import Labels
from primer_lib.course._export._myst import Node, kind_of, parse

WEB_ADDRESS = re.compile(r"https?://[^\s\"'\\?#]+")


@dataclass(frozen=True)
class Page:
    """A MyST file, under its name in the table of contents."""

    root: Path
    name: str
    number: int | None

    @property
    def path(self) -> Path:
        return (self.root / f"{self.name}.md").resolve()

    @property
    def stem(self) -> str:
        """Its files' name, which sorts the welcome page and chapters."""
        if self.name in {"index", "book/index"}:
            return "00-welcome"
        prefix = "" if self.number is None else f"{self.number:02}-"
        return f"{prefix}{self.path.stem}"

    @property
    def notebook_name(self) -> str:
        return f"{self.stem}.ipynb"

    @cached_property
    def tree(self) -> Node:
        return parse(self.path, self.root)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.tree, self.number)

    @property
    def code_cells(self) -> list[Node]:
        return [x for x in self.tree.children if kind_of(x) == "code-cell"]


class Contents:
    """The book in the folder `root`, as the file `toc` lists it.

    Attributes:
        pages: Every MyST page, by its path.
        site: The address of the published site, or "".
        repository: The address of its repository, or "".
    """

    def __init__(self, root: Path, toc: Path, site: str | None = None) -> None:
        self.root = root
        listing = _read(toc)
        entries = dict(_entries(listing, False))
        numbers = number_chapters(filter(entries.get, entries), root)
        pages = [Page(root, name, numbers.get(name)) for name in entries]
        self.pages = {page.path: page for page in pages if page.path.exists()}
        settings = _read(root / "_config.yml")
        self.site = _address(site or _setting(settings, "html", "baseurl"))
        self.repository = _address(_setting(settings, "repository", "url"))

    @classmethod
    def installed(cls, site: str | None = None) -> "Contents":
        """Return the book in the wheel, or else that of this checkout."""
        packaged = Path(__file__).parent / "pages"
        root = packaged if packaged.is_dir() else Path(__file__).parents[3]
        return cls(root, root / "_toc.yml", site)

    def chapters(self, numbers: Iterable[int]) -> list[Page]:
        """Return the chapters with these numbers, in that order."""
        known = {x.number: x for x in self.pages.values() if x.number}
        for number in numbers:
            if number not in known:
                raise ValueError(
                    f"There is no chapter {number}. The book has "
                    f"{', '.join(map(str, sorted(known)))}."
                )
        return [known[number] for number in numbers]

    def on_site(self, page: Page) -> str | None:
        """Return the page's address, if the book is published."""
        return f"{self.site}/{quote(page.name)}.html" if self.site else None


def number_chapters(names: Iterable[str], root: Path) -> dict[str, int]:
    """Give each page the number that `_chapters.yml` fixes, or a later one."""
    fixed = _read(root / "_chapters.yml").get("numbers", {})
    free = itertools.count(max(fixed.values(), default=0) + 1)
    return {name: fixed.get(name) or next(free) for name in names}


def _read(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes()) if path.exists() else {}


def _entries(entry: dict, is_numbered: bool) -> Iterator[tuple[str, bool]]:
    """Yield the name of each page at or under an entry, and if it counts."""
    if name := entry.get("file") or entry.get("root"):
        yield name.removesuffix(".md"), is_numbered
    numbered = (entry | entry.get("options", {})).get("numbered")
    for part in entry.get("parts", []):
        yield from _entries(entry.get("defaults", {}) | part, False)
    for chapter in entry.get("chapters", []):
        yield from _entries(chapter, bool(numbered))
    for section in entry.get("sections", []):
        yield from _entries(section, False)


def _setting(settings: dict, section: str, name: str) -> str:
    return (settings.get(section) or {}).get(name) or ""


def _address(text: str) -> str:
    if text and not WEB_ADDRESS.fullmatch(text):
        raise ValueError(
            f"{text!r} is not a site's address. Give all of it, from http:// "
            "or https:// to the folder that holds the book, with no spaces."
        )
    return text.removesuffix("/index.html").rstrip("/")
