"""Join the printed pages into one book, with contents, bookmarks and links."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import unquote

from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import ArrayObject, Fit, FloatObject, NameObject, NullObject

from primer_lib.course._printing._press import WITHIN, SitePage

Place = tuple[int, float | None]  # a sheet of the book from 0, and a height


@dataclass(frozen=True)
class Part:
    """One page of the site in print, which starts on the sheet `start`."""

    page: SitePage
    printed: PdfReader
    start: int

    def place(self, destination: Any) -> Place:
        sheet = self.printed.get_destination_page_number(destination) or 0
        return self.start + sheet, float(destination.top)

    def sections(self) -> Iterator[tuple[str, Place]]:
        """Yield the headings that are directly under the title."""
        for entry in self.printed.outline:
            for heading in entry if isinstance(entry, list) else []:
                if not isinstance(heading, list):
                    yield str(heading.title), self.place(heading)


class Binding:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.length = 0
        self.places: dict[str, Place] = {}  # by address within the site

    def add(self, page: SitePage, printed: bytes) -> None:
        part = Part(page, PdfReader(io.BytesIO(printed)), self.length)
        self.parts.append(part)
        self.length += len(part.printed.pages)
        name = unquote(page.name)
        self.places[name] = part.start, None
        for anchor, destination in part.printed.named_destinations.items():
            self.places[f"{name}#{anchor.lstrip('/')}"] = part.place(
                destination
            )

    def contents(self) -> str:
        """Return the lines of the table of contents, as HTML."""
        lines, heading = [], ""
        for part in self.parts:
            if part.page.part != heading:
                heading = part.page.part
                lines.append(f"<h3>{escape(heading)}</h3>")
            entries = [("page", part.page.title, (part.start, None))]
            for kind, title, place in [
                *entries,
                *(("section", *section) for section in part.sections()),
            ]:
                name = f"contents-{len(lines)}"
                self.places[name] = place
                lines.append(
                    f'<a class="{kind}" href="{WITHIN}{name}">'
                    f"{escape(title)}<i></i>{place[0] + 1}</a>"
                )
        return "".join(lines)

    def bound(self, front: bytes, title: str) -> bytes:
        """Return the book, after the printed title page and contents."""
        book = PdfWriter()
        opening = [book.add_page(x) for x in PdfReader(io.BytesIO(front)).pages]
        sheets = [
            (book.add_page(sheet), unquote(part.page.name))
            for part in self.parts
            for sheet in part.printed.pages
        ]
        for sheet, name in [*((x, "") for x in opening), *sheets]:
            for link in sheet.get("/Annots", []):
                self._connect(link.get_object(), name, book, len(opening))
        self._bookmark(book, len(opening))
        book.set_page_label(0, len(opening) - 1, PageLabelStyle.LOWERCASE_ROMAN)
        book.set_page_label(
            len(opening), len(book.pages) - 1, PageLabelStyle.DECIMAL
        )
        book.add_metadata({"/Title": title})
        book.page_mode = "/UseOutlines"
        file = io.BytesIO()
        book.write(file)
        return file.getvalue()

    def _connect(
        self, link: Any, name: str, book: PdfWriter, offset: int
    ) -> None:
        """Make a link on the page `name` jump to its place in the book."""
        address = str(link["/A"].get("/URI", "")) if "/A" in link else ""
        if address.startswith(WITHIN):
            address = unquote(address.removeprefix(WITHIN))
        elif "/Dest" in link:
            address = f"{name}#{str(link['/Dest']).lstrip('/')}"
        else:
            return
        link.pop("/A", None)
        link.pop("/Dest", None)
        page = self.places.get(address.partition("#")[0])
        if place := self.places.get(address, page):
            sheet, height = place
            top = NullObject() if height is None else FloatObject(height)
            view = [NameObject("/XYZ"), NullObject(), top, NullObject()]
            target = book.pages[offset + sheet].indirect_reference
            link[NameObject("/Dest")] = ArrayObject([target, *view])

    def _bookmark(self, book: PdfWriter, offset: int) -> None:
        def add(title: str, sheet: int, **options: Any) -> Any:
            return book.add_outline_item(
                title=title, page_number=sheet, **options
            )

        add("Contents", 1)
        parents: dict[str, Any] = {"": None}
        for part in self.parts:
            start, page = offset + part.start, part.page
            if page.part not in parents:
                parents[page.part] = add(page.part, start)
            parent = parents[page.part]
            chapter = add(page.title, start, parent=parent, is_open=False)
            for title, (sheet, height) in part.sections():
                view = Fit.xyz(top=height)
                add(title, offset + sheet, parent=chapter, fit=view)
