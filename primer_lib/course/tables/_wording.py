"""Phrases that the messages about a table share."""

import difflib
import textwrap
from collections.abc import Iterable


def listed(values: Iterable[object], limit: int = 8) -> str:
    """Return the first few values in quotes, and how many more there are."""
    texts = [str(value) for value in values]
    shown = ", ".join(
        repr(text if len(text) <= 60 else f"{text[:59]}…")
        for text in texts[:limit]
    )
    rest = len(texts) - limit
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def counted(n: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def treating(name: str, kind: str) -> str:
    """Return the instruction that declares a column's kind."""
    return f"add {name!r}: {kind!r} to treat_as"


def absent(name: str, columns: Iterable[str]) -> str:
    """Return the message for a column that the table does not have."""
    by_key = {each.casefold(): each for each in columns}
    close = difflib.get_close_matches(name.casefold(), by_key, n=1)
    return (
        f"No column is named {name!r}: the header has "
        f"{listed(by_key.values(), 20)}."
        + "".join(f" Did you mean {by_key[key]!r}?" for key in close)
    )


def bullets(sentences: Iterable[str]) -> str:
    """Return a list with one item for each sentence."""
    return "\n".join(
        textwrap.fill(text, 76, initial_indent="- ", subsequent_indent="  ")
        for text in sentences
    )
