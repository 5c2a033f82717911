"""Each `stated` number stands in the prose beside its check."""

import itertools
import re

import jupytext
import pytest
from chapters import NOTEBOOKS, each
from nbformat.v4 import new_code_cell, new_markdown_cell
from passages import mismatches, passages


def faults(cells):
    return [fault for pair in passages(cells) for fault in mismatches(*pair)]


def page_of(*parts):
    """Make prose of each string, and a check of each list of texts."""
    return [
        new_markdown_cell(part)
        if isinstance(part, str)
        else new_code_cell(
            "\n".join(f"stated(x, {text!r})" for text in part),
            metadata={"tags": ["remove-cell"]},
        )
        for part in parts
    ]


@each(NOTEBOOKS)
def test_asserted_numbers_are_the_ones_in_the_prose(page):
    assert faults(jupytext.read(page, fmt="md:myst").cells) == []


@pytest.mark.parametrize(
    "parts",
    [
        ("It was 7.6.", [], "It is <7.6>.", ["7.6"], "It stays 7.6."),
        ("It is <7.6>.", "After a figure, it is <7.6> again.", ["7.6", "7.6"]),
        ("In Chapter 3 it is <3>\n**points**.", ["3 points"]),
        ("At $k = <51>$, after <51> updates.", ["k = 51", "51 updates"]),
        ("Not 17.6, 7.65, −7.6, 7.6% or 1,007.6, but <7.6>.", ["7.6"]),
        ("Not 1,200, 200,000 or $x_200$, but <200>.", ["200"]),
        (r"<$2{,}000$>, <−0.4> and <$69\%$>.", ["2,000", "-0.4", "69%"]),
        (r"<$4 \times 10^{-9}$> is not <4> or <9>.", ["4e-9", "4", "9"]),
        ("A degree-<2> curve, $x^2$.", ["2"]),
    ],
)
def test_a_change_to_any_marked_number_is_caught(parts):
    def changing(number=None, to=""):
        marks = itertools.count()

        def unmark(match):
            changed = next(marks) == number
            return (
                re.sub(r"\d+", to, match[1], count=1) if changed else match[1]
            )

        return page_of(
            *(
                re.sub("<(.*?)>", unmark, part)
                if isinstance(part, str)
                else part
                for part in parts
            )
        )

    assert faults(changing()) == []
    for number in range(str(parts).count("<")):
        for to in ("88", r"\g<0>1", r"1\g<0>"):
            assert faults(changing(number, to))


@pytest.mark.parametrize(
    "parts",
    [
        ("It is 7.6.", [], "It is small.", ["7.6"]),
        ("It is small.", ["7.6"], "It is 7.6.", []),
        ("In Chapter 3 it is 3.", ["3"]),
        ("Both are 3.", ["3", "3"]),
        ("It is $-7.6$.", ["7.6"]),
    ],
)
def test_a_check_that_is_not_tied_to_one_place_is_refused(parts):
    assert faults(page_of(*parts))
