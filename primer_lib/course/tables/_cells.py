"""Read the cells of one column as numbers, dates or categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from primer_lib.course.tables._wording import listed, treating

# Each pair is two ways to write a value. Some text can be read in both.
MARKS = POINT, COMMA = "decimal point", "decimal comma"
ORDERS = DAY_FIRST, MONTH_FIRST = "day first", "month first"
Hints = Sequence[str | None]

_GAP = r"(?i)\?+|#?n/?a|nan|null|#(?:div/0!|value!|ref!|num!|name\?)"
# Among categories, these can be values.
NO_NUMBER = rf"{_GAP}|[-–—.]+|none|missing|unknown|n\.a\."
_NUMBER = re.compile(
    r"([-+(]?(?:(?:[A-Z]{0,2}[$£€¥₹]|USD|EUR|GBP|CHF) ?[-(]?)?)"
    r"([.,]?\d(?:[\d.,' ]*\d)?\.?)((?:[eE][-+]?\d+)?)"
    r"( ?[%$£€¥₹]?[-)]?| ?(?:°|[^\W\d_])[\w/]{0,7})"
)
_DIGITS = re.compile(r"\d*\.?\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3}(\.\d*)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DAY_AND_MONTH = r"(?<![\d.:/-])(\d\d?)[-/.](\d\d?)[-/.]"
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug"
    "(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE = (
    r"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:[12]\d{3}[-/.]\d\d?[-/.]\d\d?|[12]\d{3}-(?:0\d|1[012])"
    r"|\d\d?[-/.]\d\d?[-/.][12]\d{3}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[a-z.]{{0,2}}[- ]?{_MONTH}[-,. ]*\d\d(?:\d\d)?"
    rf"|{_MONTH}[-. ]+(?:\d\d?[a-z]{{0,2}},? )?\d{{4}})(?:[T, ]+\d\d?:.*)?"
)


def holds_numbers(column: pd.Series) -> bool:
    """Whether the column's type is numeric; True and False are not."""
    return column.dtype.kind in "iuf"


def label(cell: object) -> str:
    """Return a cell as text, so that cells which look alike are alike."""
    # One gap makes pandas hold the codes 1 and 2 as 1.0 and 2.0.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def as_text(column: pd.Series) -> pd.Series:
    """Return the label of each cell, and NaN for a blank."""
    codes, distinct = pd.factorize(column.astype(object))
    labels = [label(cell) or np.nan for cell in distinct]
    text = np.array([*labels, np.nan], object)[codes]
    return pd.Series(text, column.index, object, column.name)


def as_written(table: pd.DataFrame) -> pd.DataFrame:
    """Return labels too, but with nothing changed inside a text."""
    text = table.astype(object).map(
        lambda cell: cell.strip() if isinstance(cell, str) else label(cell),
        na_action="ignore",
    )
    return text.mask(text == "")


def matches(text: pd.Series, pattern: str) -> pd.Series:
    """Return whether the whole of each text matches."""
    return text.isin(filter(re.compile(pattern).fullmatch, text.unique()))


def category_key(text: str) -> str:
    """Return what "Yes." shares with "yes", and "07" with "7.0"."""
    plain = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    return re.sub(r"^0*(\d+)([.,]00?)?$", r"\1", plain)


def name_key(name: object) -> str:
    """Return what the names "Body mass" and "body_mass" share."""
    return label(name).casefold().replace("_", " ")


def readings(cell: object) -> tuple[float, float, str]:
    """Return the value with a decimal point, that with a comma, and a unit."""
    if isinstance(cell, Real):
        return float(cell), float(cell), ""
    text = unicodedata.normalize("NFKC", label(cell)).replace("’", "'")
    if not (match := _NUMBER.fullmatch(re.sub("[−–]", "-", text))):
        return np.nan, np.nan, ""
    before, digits, power, after = match.groups()
    sign = "-" if set("-(") & set(before + after) else ""
    point, comma = (
        float(sign + re.sub("[,' ]", "", written) + power)
        if _DIGITS.fullmatch(written)
        else np.nan
        for written in (digits, digits.translate(_SWAP_MARKS))
    )
    return point, comma, (before + after).strip("-+() ")


class Cells:
    """One column as it was written. Reading it adds each repair to `notes`."""

    def __init__(self, column: pd.Series, notes: list[str]) -> None:
        self.column, self.name, self.notes = column, str(column.name), notes
        self.text = as_text(column).dropna()
        self.entries = self.text[~matches(self.text, NO_NUMBER)]
        self.is_date = matches(self.entries, _DATE)

    @cached_property
    def values(self) -> pd.DataFrame:
        """Each entry as a number in both notations, or NaN, and its unit."""
        codes, distinct = pd.factorize(self.column.loc[self.entries.index])
        found = pd.DataFrame(map(readings, distinct), columns=[*MARKS, "unit"])
        found = found.astype(dict.fromkeys(MARKS, float))
        found = found.replace([np.inf, -np.inf], np.nan)
        return found.take(codes).set_axis(self.entries.index)

    @cached_property
    def notation(self) -> str | None:
        """The notation that the column's own values prove, if any."""
        text = self.entries.drop_duplicates()
        if self.is_date.any():
            over = (text.str.extract(_DAY_AND_MONTH).astype(float) > 12).sum()
            return ORDERS[over.argmax()] if over.any() else None
        read = self.values[list(MARKS)].count()
        if read[POINT] != read[COMMA]:
            return read.idxmax()
        # Whoever wrote 1.250 for one and a quarter would write 950.000.
        for group, notation in zip(",.", MARKS, strict=True):
            padded = text.str.contains(rf"\d[{group}]\d\d0$").any()
            if padded and text.str.fullmatch(r"\d{3}").any():
                return notation
        return POINT if text.str.contains(r"[$£]\d+,\d").any() else None

    def numbers(self, hints: Hints, forced: bool = False) -> pd.Series:
        """Return floats. If `forced`, whatever is no number is a gap."""
        two_ways = (self.values[POINT] - self.values[COMMA]).abs() > 0
        values = self.values[self._settle(MARKS, two_ways, hints)]
        units = self.values["unit"][values.notna()].drop_duplicates()
        # A bare 950 is a price beside "$5", but beside "5k" it is unclear.
        if set(units) <= {"", *"$£€¥₹"}:
            units = units[units != ""]
        if len(units) > 1:
            raise ValueError(
                f"{self.name!r} mixes units, as in "
                f"{listed(self.text[units.index], 3)}. Write them in one unit, "
                f"or {treating(self.name, 'category')}."
            )
        plain = pd.to_numeric(self.entries, errors="coerce").astype(float)
        dressed = values[~np.isclose(plain, values)].dropna().head(1)
        return self._checked(values, "number", forced, dressed.map(label))

    def dates(self, hints: Hints, forced: bool = False) -> pd.Series:
        """Return dates. Those that name a time zone are given in UTC."""
        text = self.entries.where(self.is_date)
        parts = text.str.extract(_DAY_AND_MONTH).astype(float)
        two_ways = (parts[0] != parts[1]) & (parts <= 12).all(axis=1)
        order = self._settle(ORDERS, two_ways, hints)
        # Beside 04/13, pandas would quietly take 13/04 the other way round.
        text = text.mask(parts[int(order == DAY_FIRST)] > 12)
        if order == DAY_FIRST:
            text = text.str.replace(_DAY_AND_MONTH, r"\2/\1/", n=1, regex=True)
        text = text.mask(matches(self.entries, r"[12]\d{7}"), self.entries)
        dates = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
        # A spreadsheet stores a date as a number of days.
        days = self.values[POINT].where(self.values[POINT].between(1e4, 8e4))
        serial = pd.Timestamp("1899-12-30") + pd.to_timedelta(days, "D")
        dates = dates.dt.tz_localize(None).astype(serial.dtype).fillna(serial)
        first = dates.dropna().head(int(self.column.dtype.kind != "M"))
        return self._checked(
            dates, "date", forced, first.dt.strftime("%d %B %Y")
        )

    def categories(self, known: dict[str, str]) -> pd.Series:
        """Return text, spelt as in `known` or else as it most often is."""
        text = self.text[~matches(self.text, _GAP)]
        # A dash is a gap, unless it is the opposite of a plus.
        if "+" not in {*text, *known}:
            text = text[text != "-"]
        self._note_gaps(text)
        counts = Counter(text).most_common()
        usual = {category_key(each): each for each, _ in counts[::-1]} | known
        spelt = text.map(
            {each: usual[category_key(each)] for each, _ in counts}
        )
        if len(changed := text[text != spelt].drop_duplicates()):
            self.notes.append(
                f"In {self.name!r}, read {listed(changed, 3)} as "
                f"{listed(spelt[changed.index], 3)}."
            )
        return spelt.astype(object).reindex(self.column.index)

    def _settle(
        self, pair: tuple[str, str], two_ways: pd.Series, hints: Hints
    ) -> str:
        """Return the first of `hints` that is one of this pair of notations."""
        chosen = next((hint for hint in hints if hint in pair), None)
        if two_ways.any() and chosen is None:
            raise ValueError(
                f"{self.name!r} has values such as "
                f"{listed(self.entries[two_ways].head(1))}, which can be read "
                f"in two ways. Say which: {treating(self.name, pair[0])}, or "
                f"use {pair[1]!r}."
            )
        if two_ways.any() and chosen != self.notation:
            self.notes.append(
                f"Took {listed(self.entries[two_ways].head(1))} in "
                f"{self.name!r} to be written {chosen!r}. If not, "
                f"{treating(self.name, pair[chosen == pair[0]])}."
            )
        return chosen or pair[0]

    def _checked(
        self, values: pd.Series, kind: str, forced: bool, shown: pd.Series
    ) -> pd.Series:
        unread = self.entries[values.isna()]
        if len(unread) and (not forced or len(unread) == len(values)):
            raise ValueError(
                f"{self.name!r} should hold {kind}s, but row {unread.index[0]} "
                f"has {listed(unread.head(1))}. Correct it, or "
                f"{treating(self.name, kind)} to make gaps of such cells, or "
                "use 'category' or 'ignore'."
            )
        self._note_gaps(values.dropna())
        for row, value in shown.items():
            self.notes.append(
                f"Read {self.name!r} as {kind}s: {self.text[row]!r} is {value}."
            )
        return values.reindex(self.column.index)

    def _note_gaps(self, kept: pd.Series) -> None:
        if len(words := self.text.drop(kept.index).unique()):
            self.notes.append(f"Read {listed(words, 4)} as a gap.")
