"""A link that spells out a chapter's number leads to that chapter."""

import re

import pytest
from book_pages import GROUPS, PAGES, ROOT

NUMBERS = {ROOT / f"{x}.md": n for x, n in GROUPS["numbers"].items()}
LINK = re.compile(r"\[(?:Chapters?\s+)?(\d+)\b[^]]*\]\(([^)#:]+\.md)")


def test_the_chapters_are_numbered_from_one():
    assert list(NUMBERS.values()) == list(range(1, len(NUMBERS) + 1))


@pytest.mark.parametrize("name", PAGES)
def test_each_number_is_that_of_the_page_linked_to(name):
    page = ROOT / f"{name}.md"
    for number, target in LINK.findall(page.read_text("utf8")):
        assert NUMBERS[(page.parent / target).resolve()] == int(number), target


def test_the_pattern_finds_each_kind_of_link():
    text = "[Chapter\n2](a.md), [3](../b.md#c) and [Chapters 4 to 6](d.md)"
    assert [number for number, _ in LINK.findall(text)] == ["2", "3", "4"]
