"""Print a built site with a browser: each page, and the whole book."""

from collections.abc import Iterator, Sequence

from tqdm import tqdm

from primer_lib.course._printing._binding import Binding, Part
from primer_lib.course._printing._folder import Folder
from primer_lib.course._printing._press import open_press

__all__ = ["Folder", "print_site"]

WHOLE_BOOK = "ml-primer.pdf"


def print_site(
    site: str, chapters: Sequence[int] | None, paper: str, browser: str | None
) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and content. The book needs all its pages."""
    with open_press(site, paper, browser) as press:
        pages = press.pages
        if chapters:
            known = {page.number: page for page in pages if page.number}
            if missing := [
                number for number in chapters if number not in known
            ]:
                raise ValueError(f"The site has no chapter {missing[0]}.")
            pages = [known[number] for number in chapters]
        binding = Binding()
        for page in tqdm(pages, "Printing", unit="page"):
            titles = press.open(page)
            part = Part(page, titles, press.print_alone())
            yield f"{page.stem}.pdf", part.alone()
            if not chapters:
                printed = press.print_for_book(binding.length + 1)
                binding.add(page, titles, printed)
        if not chapters:
            front = press.print_front(binding.contents())
            yield WHOLE_BOOK, binding.bound(front, press.title)
