"""A page prints well from the browser, and `primer pdf` binds the pages."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

from primer_lib.course._commands import main

CHAPTER = "book/first-models/perceptron"
PAGES = ["book/index", CHAPTER, "book/reference/summary"]
LIGHTNESS = """element => Math.max(
  ...getComputedStyle(element).color.match(/\\d+/g).slice(0, 3))"""


@pytest.fixture
def paper(tab, visit):
    tab.emulate_media(color_scheme="dark")
    visit(CHAPTER)
    assert tab.locator("article p").first.evaluate(LIGHTNESS) > 180
    tab.emulate_media(media="print")
    expect(tab.locator(".primer-answers")).to_have_count(3)
    return tab


def test_paper_is_black_on_white_with_no_controls(paper):
    for text in ("p", "h1", "td", "pre"):
        assert paper.locator(f"article {text}").first.evaluate(LIGHTNESS) < 80
    controls = paper.locator("button, input, select, textarea")
    expect(controls.filter(visible=True)).to_have_count(0)


def test_answers_are_at_the_end_and_the_screen_is_put_back(paper):
    in_place = paper.locator(".solution, .primer-hint, .primer-quiz details p")
    expect(in_place.filter(visible=True)).to_have_count(0)
    solutions = paper.locator(".primer-answers").last.locator(".primer-entry")
    expect(solutions).to_have_count(paper.locator(".exercise").count())
    paper.emulate_media(media="screen")
    expect(paper.locator(".primer-answers, details[open]")).to_have_count(0)
    assert paper.locator("article p").first.evaluate(LIGHTNESS) > 180


def test_a_stepped_figure_prints_its_last_step_or_the_chosen_one(paper):
    figure = paper.locator(".primer-explore").first
    stills = paper.locator(".primer-stills").first
    expect(figure).to_be_hidden()
    expect(stills.locator("figcaption").last).to_have_text("step: 24")
    expect(stills.locator("img").last).to_be_visible()

    paper.emulate_media(media="screen")
    figure.get_by_role("button", name="Next").click()
    paper.emulate_media(media="print")
    expect(stills).to_be_hidden()
    expect(figure.locator(".primer-position")).to_have_text("step: 1")


@pytest.fixture(scope="module")
def short_site(site, tmp_path_factory):
    """The site, with only three pages in the list that is printed."""
    if not shutil.which("chromium"):
        pytest.skip("Printing needs `chromium` on PATH.")
    folder = tmp_path_factory.mktemp("short")
    for entry in site.iterdir():
        (folder / entry.name).symlink_to(entry)
    index = BeautifulSoup((site / "genindex.html").read_bytes(), "html.parser")
    for link in index.select(".bd-links a"):
        if link["href"].removesuffix(".html") not in PAGES:
            link.decompose()
    (folder / "genindex.html").unlink()
    (folder / "genindex.html").write_text(str(index), "utf8")
    return folder


def primer_pdf(site, folder, *options):
    # Playwright cannot start twice in a thread, and `browser` may be running.
    with ThreadPoolExecutor(1) as pool:
        arguments = ["pdf", str(site), "--output", str(folder), *options]
        pool.submit(main, arguments).result()
    return folder


@pytest.fixture(scope="module")
def printed(short_site, tmp_path_factory):
    return primer_pdf(short_site, tmp_path_factory.mktemp("pdf"))


def bookmarks(book, entries):
    for entry in entries:
        if isinstance(entry, list):
            yield from bookmarks(book, entry)
        else:
            yield entry.title, book.get_destination_page_number(entry)


def test_contents_bookmarks_and_page_numbers_agree(printed):
    book = PdfReader(printed / "ml-primer.pdf")
    contents = " ".join(book.pages[1].extract_text().split())
    sheets = dict(bookmarks(book, book.outline))
    assert "Part I. First models" in sheets
    for title in ("4. The perceptron", "4.8. Exercises", "Solutions"):
        text = book.pages[sheets[title]].extract_text()
        label = book.page_labels[sheets[title]]
        assert title in text
        assert f"{title} {label}" in contents
        assert re.match(rf"{label} ?4\. The perceptron", text)  # the footer


def test_a_link_jumps_within_the_book_and_names_no_local_file(printed):
    book = PdfReader(printed / "ml-primer.pdf")
    sheets = dict(bookmarks(book, book.outline))
    welcome = book.pages[sheets["ML Primer"] : sheets["4. The perceptron"]]
    links = [x.get_object() for page in welcome for x in page.annotations or []]
    reached = {
        book.get_page_number(x["/Dest"][0].get_object())
        for x in links
        if "/Dest" in x
    }
    assert sheets["4. The perceptron"] in reached
    for path in printed.glob("*.pdf"):
        for page in PdfReader(path).pages:
            for link in page.annotations or []:
                action = link.get_object().get("/A", {"/URI": "http"})
                assert action["/URI"].startswith("http")


def test_a_chapter_can_be_handed_out_without_its_last_sheets(printed):
    chapter = PdfReader(printed / "04-perceptron.pdf")
    first = dict(bookmarks(chapter, chapter.outline))["Answers to the quizzes"]
    texts = [page.extract_text() for page in chapter.pages]
    _footer, top, *_ = texts[first].splitlines()
    assert top == "Answers to the quizzes"
    for spoiler in ("Solution to", "Hint 1", "Not this one"):
        assert spoiler not in "".join(texts[:first])
        assert spoiler in "".join(texts[first:])


def test_an_annotated_file_is_kept(short_site, printed, tmp_path, capsys):
    folder = shutil.copytree(printed, tmp_path / "pdf")
    primer_pdf(short_site, folder, "--chapters", "4", "--paper", "Letter")
    file = folder / "04-perceptron.pdf"
    assert PdfReader(file).pages[0].mediabox.width == 612
    file.write_bytes(b"my notes")
    primer_pdf(short_site, folder, "--chapters", "4")
    assert file.read_bytes() == b"my notes"
    assert f"Kept {file}" in capsys.readouterr().out


def test_a_wrong_site_chapter_or_browser_is_named(short_site, tmp_path):
    for site, options, message in [
        (tmp_path, [], "holds no site"),
        (short_site, ["--chapters", "5"], "has no chapter 5"),
        (short_site, ["--browser", "nothing"], "nothing was not found"),
    ]:
        with pytest.raises(SystemExit, match=message):
            primer_pdf(site, tmp_path / "pdf", *options)
    assert not (tmp_path / "pdf").exists()
