"""Open the site's pages in a browser, and print them with their own styles."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from playwright import sync_api

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
CHANNELS = ("chrome", "msedge")  # where Windows and macOS install them
QUIET = ["--disable-background-networking", "--disable-component-update"]
PATIENCE = 180_000  # milliseconds
# A link within the book is printed as an address with this scheme, which the
# binding then turns into a jump.
WITHIN = "primer:"

LIST_PAGES = """() => [...document.querySelectorAll(
  '.bd-links a.reference.internal, .bd-links .bd-sidenav__home-link a'
)].map(link => ({
  address: link.href.split('#')[0],
  title: link.firstChild.textContent.trim(),
  part: link.closest('ul.bd-sidenav').previousElementSibling
    ?.closest('.caption')?.textContent.trim() ?? '',
}))"""
SETTLE = """async () => {
  await window.MathJax?.startup?.promise;
  const images = [...document.querySelectorAll('article img')];
  for (const image of images) image.loading = 'eager';
  await Promise.all(images.map(image => image.complete || new Promise(
    done => (image.onload = image.onerror = done))));
  for (const link of document.querySelectorAll('article a[href]')) {
    if (!link.getAttribute('href').startsWith('#')) link.dataset.to = link.href;
  }
  // Only laying the page out for paper asks for every font.
  dispatchEvent(new Event('beforeprint'));
  await Promise.allSettled([...document.fonts].map(font => font.load()));
  // The browser's own bookmarks double a heading that starts a sheet.
  const headings = [...document.querySelectorAll('article h2')].map((h2, n) => {
    const text = h2.cloneNode(true);
    text.querySelectorAll('.headerlink').forEach(link => link.remove());
    return [h2.id ||= `heading-${n}`, text.textContent.trim()];
  });
  // A PDF records where an element is only if something links to it.
  for (const { id } of document.querySelectorAll('article [id]')) {
    const link = document.createElement('a');
    document.body.append(Object.assign(link, { href: `#${id}`, hidden: true }));
  }
  return Object.fromEntries(headings);
}"""
# An address on this computer would be of no use to a reader, and is private.
LINK_ALONE = """root => {
  const canonical = document.querySelector('link[rel=canonical]')?.href;
  for (const link of document.querySelectorAll('article a[data-to]')) {
    if (!link.dataset.to.startsWith(root)) continue;
    if (canonical) link.href = new URL(link.getAttribute('href'), canonical);
    else if (/^(file:|http:..(127\\.|localhost))/.test(root)) {
      link.removeAttribute('href');
    }
  }
}"""
LINK_FOR_BOOK = """([root, within, first]) => {
  for (const link of document.querySelectorAll('article a[data-to]')) {
    const { to } = link.dataset;
    if (to.startsWith(root)) link.href = within + to.slice(root.length);
  }
  const style = document.head.appendChild(document.createElement('style'));
  style.textContent = `@page :first { counter-set: page ${first} }`;
}"""
FRONT = """<!DOCTYPE html><html lang="en"><style>
@page {{ margin: 20mm 24mm }}
body {{ font: 10.5pt/1.45 sans-serif }}
header {{ padding-top: 70mm; break-after: page }}
h1 {{ font-size: 40pt }}
h3 {{ margin: 1.4em 0 0; break-after: avoid }}
a {{ display: flex; gap: 0.5em; color: inherit; text-decoration: none }}
a i {{ flex: 1; margin-bottom: 0.4em; border-bottom: 1px dotted #858c96 }}
.page {{ margin-top: 0.6em; font-weight: bold; break-after: avoid }}
.section {{ margin-left: 1.5em; font-size: 9.5pt }}
</style><header><h1>{title}</h1><p>{credits}</p></header>
<h2>Contents</h2>{contents}"""


@dataclass(frozen=True)
class SitePage:
    """A page as the sidebar lists it. `name` is its address within the site."""

    name: str
    title: str
    part: str

    @property
    def number(self) -> int | None:
        found = re.match(r"(\d+)\. ", self.title)
        return int(found[1]) if found else None

    @property
    def stem(self) -> str:
        """The name of its notebook and its deck too."""
        stem = PurePosixPath(unquote(self.name)).stem
        if self.name in {"index.html", "book/index.html"}:
            return "00-welcome"
        return stem if self.number is None else f"{self.number:02}-{stem}"


class Press:
    """One tab, with the site at the address `root` in it."""

    def __init__(self, tab: sync_api.Page, root: str, paper: str) -> None:
        self.tab, self.paper = tab, paper
        # Every site has this page, and its sidebar lists the others.
        self._visit(f"{root}genindex.html")
        self.root = tab.url.removesuffix("genindex.html")
        self.title = tab.title().partition(" — ")[2]
        credits = tab.locator(".bd-footer-content .footer-item")
        self.credits = [x.strip() for x in credits.all_inner_texts()]
        self.pages = [
            SitePage(
                x["address"].removeprefix(self.root), x["title"], x["part"]
            )
            for x in tab.evaluate(LIST_PAGES)
        ]
        if not self.pages:
            raise ValueError(f"There is no ML Primer site at {root}")

    def open(self, page: SitePage) -> dict[str, str]:
        """Return the titles of the page's sections, by their anchors."""
        self._visit(self.root + page.name)
        return self.tab.evaluate(SETTLE)

    def print_alone(self) -> bytes:
        self.tab.evaluate(LINK_ALONE, self.root)
        return self._print(tagged=True)  # for screen readers

    def print_for_book(self, first_page: int) -> bytes:
        self.tab.evaluate(LINK_FOR_BOOK, [self.root, WITHIN, first_page])
        return self._print()

    def print_front(self, contents: str) -> bytes:
        """Print the title page, and the contents that are given as HTML."""
        credits = "<br>".join(map(escape, filter(None, self.credits)))
        self.tab.goto("about:blank")
        self.tab.set_content(
            FRONT.format(
                title=escape(self.title), credits=credits, contents=contents
            )
        )
        return self._print()

    def _visit(self, address: str) -> None:
        response = self.tab.goto(address)
        if response and not response.ok:
            raise ValueError(f"{address} gives the error {response.status}.")

    def _print(self, tagged: bool = False) -> bytes:
        return self.tab.pdf(
            format=self.paper, print_background=True, tagged=tagged
        )


@contextlib.contextmanager
def open_press(site: str, paper: str, program: str | None) -> Iterator[Press]:
    if re.match("https?://", site):
        root = site.removesuffix("index.html").rstrip("/")
    elif Path(site, "genindex.html").is_file():
        root = Path(site).resolve().as_uri()
    else:
        raise ValueError(f"{site} holds no site. Build it with `make book`.")
    with sync_api.sync_playwright() as playwright:
        try:
            tab = _browser(playwright.chromium, program).new_page()
            tab.set_default_timeout(PATIENCE)
            yield Press(tab, f"{root}/", paper)
        except sync_api.Error as error:
            reason = error.message.splitlines()[0]
            raise OSError(f"The browser failed: {reason}") from error


def _browser(
    engine: sync_api.BrowserType, program: str | None
) -> sync_api.Browser:
    for path in filter(
        None, map(shutil.which, [program] if program else PROGRAMS)
    ):
        return engine.launch(executable_path=path, args=QUIET)
    for channel in () if program else CHANNELS:
        with contextlib.suppress(sync_api.Error):
            return engine.launch(channel=channel, args=QUIET)
    missing = f"{program} was not found" if program else "none was found"
    raise FileNotFoundError(
        f"Printing needs Chromium, Chrome or Edge, and {missing}. Install "
        "one, or give its program as --browser."
    )
