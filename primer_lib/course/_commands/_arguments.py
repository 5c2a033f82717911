"""The kinds of argument that several subcommands take."""

import math
import re
from argparse import ArgumentParser, ArgumentTypeError


def add_chapters(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--chapters",
        type=chapter_numbers,
        metavar="LIST",
        help=f"{purpose} only these chapters, such as 1-3,7",
    )


def add_main_path(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--main-path",
        dest="deeper",
        action="store_false",
        help=f"{purpose} without the exercises of the Going deeper sections",
    )


def chapter_numbers(text: str) -> list[int]:
    """Turn "1-3,7" into [1, 2, 3, 7]."""
    numbers: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r" *(\d{1,3}) *(?:[-–] *(\d{1,3}) *)?", part)
        span = found and range(int(found[1]), int(found[2] or found[1]) + 1)
        if not span:
            raise ArgumentTypeError(
                f"{part!r} is neither a chapter's number nor a rising range. "
                "Write a list such as 1-3,7."
            )
        numbers.update(span)
    return sorted(numbers)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not a positive number.")
    return float(text)


def whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number, from 0 up.")
    return int(text)
