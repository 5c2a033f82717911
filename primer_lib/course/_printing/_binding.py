"""Join the printed pages into one book, with contents, bookmarks and links."""

import io
from html import escape
from typing import Any
from urllib.parse import unquote

from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import ArrayObject, Fit, FloatObject, NameObject, NullObject

from primer_lib.course._printing._press import WITHIN, SitePage

Place = tuple[int, float | None]  # a sheet of the book from 0, and a height


class Part:
    """One page of the site in print, which starts on the sheet `start`."""

    def __init__(
        self, page: SitePage, titles: dict[str, str], pdf: bytes, start: int = 0
    ) -> None:
        self.page, self.start = page, start
        self.printed = PdfReader(io.BytesIO(pdf))
        self.places: dict[str, Place] = {
            anchor.lstrip("/"): (
                start + (self.printed.get_destination_page_number(spot) or 0),
                float(spot.top or 0),
            )
            for anchor, spot in self.printed.named_destinations.items()
        }
        self.sections = [(titles[x], self.places[x]) for x in titles]

    def alone(self) -> bytes:
        """Return it as a file of its own, with a bookmark for each section."""
        writer = PdfWriter(self.printed, incremental=True)
        for title, place in self.sections:
            _add_bookmark(writer, title, place)
        return _content(writer)


class Binding:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.length = 0
        self.places: dict[str, Place] = {}  # by address within the site

    def add(self, page: SitePage, titles: dict[str, str], pdf: bytes) -> None:
        part = Part(page, titles, pdf, self.length)
        self.parts.append(part)
        self.length += len(part.printed.pages)
        name = unquote(page.name)
        self.places[name] = part.start, None
        self.places |= {f"{name}#{x}": at for x, at in part.places.items()}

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
                *(("section", *section) for section in part.sections),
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
        return _content(book)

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
        _add_bookmark(book, "Contents", (1, None))
        parents: dict[str, Any] = {"": None}
        for part in self.parts:
            start, page = (offset + part.start, None), part.page
            if page.part not in parents:
                parents[page.part] = _add_bookmark(book, page.part, start)
            chapter = _add_bookmark(book, page.title, start, parents[page.part])
            for title, (sheet, height) in part.sections:
                _add_bookmark(book, title, (offset + sheet, height), chapter)


def _add_bookmark(
    writer: PdfWriter, title: str, place: Place, parent: Any = None
) -> Any:
    return writer.add_outline_item(
        title=title,
        page_number=place[0],
        parent=parent,
        fit=Fit.xyz(top=place[1]),
        is_open=False,
    )


def _content(writer: PdfWriter) -> bytes:
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()
