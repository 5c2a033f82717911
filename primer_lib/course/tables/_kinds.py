"""Tell from its name and its cells what kind of thing a column holds."""

import re

import numpy as np
import pandas as pd

from primer_lib.course.tables._cells import COMMA, MARKS, POINT, Cells, matches

# A column with no more values than this may well be a set of categories.
FEW = 10

# These match a name's words, in lower case. The last word says what it is.
_ID = r"(.* )?(id|uuid|rownames?)|id .*|person|patient|subject|customer"
_SERIAL = (
    r"(.* )?(index|no|nr|number|code|key|ref|serial|row|ticket|account|invoice"
    r"|order|phone)|unnamed \d+|"
)
_MEASURE = (
    r"(.* )?(year|month|week|day|date|hour|time|timestamp|age|area|size|price"
    r"|length|height|weight|dose)s?( .*)?"
)
_DATE = r"(.* )?date|date .*|day"


def kind_of(cells: Cells, role: str | None = None) -> str:
    """Return "number", "date", "category" or "identifier".

    A column with a role, such as "target" or "time", is never an identifier.
    """
    if role == "group":
        return "category"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cells.name)
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    if cells.is_date.mean() > 0.5:
        return "date"
    numbers = cells.values[COMMA if cells.notation == COMMA else POINT]
    is_numeric = _is_numeric(cells)
    if is_numeric and re.fullmatch(_DATE, words):
        serial, compact = numbers.between(1e4, 8e4), numbers.between(19e6, 21e6)
        if serial.all() or compact.all():
            return "date"
    if role == "time" and numbers.notna().all():
        return "number"
    if not role and _names_rows(cells, words, numbers, is_numeric):
        return "identifier"
    return "number" if is_numeric else "category"


def _is_numeric(cells: Cells) -> bool:
    text, dtype = cells.entries, cells.column.dtype
    if text.empty or dtype.kind in "iufb" or dtype == "category":
        return dtype.kind in "iuf"
    found = cells.values[list(MARKS)].notna().any(axis=1)
    units = cells.values["unit"][found].nunique()
    # A zero in front, or more digits than a float can hold, makes a code.
    if matches(text, r"0\d+|\d{16,}").any() or units > 3:
        return False
    if text[found].nunique() <= FEW:
        is_word = matches(text[found], r"(?i)\d+[a-z]+|true|false").any()
        few_strays = (~found).sum() <= min(2, len(text) / 20)
        return units == 1 and few_strays and not is_word
    return found.mean() >= (0.5 if text[~found].nunique() <= 3 else 0.9)


def _names_rows(
    cells: Cells, words: str, numbers: pd.Series, is_numeric: bool
) -> bool:
    distinct, n = cells.entries.nunique(), len(cells.entries)
    if distinct <= FEW:
        return False
    if not is_numeric:
        return distinct > n / 2 or bool(re.fullmatch(_ID, words))
    if (numbers % 1 > 0).any() or any(cells.values["unit"][numbers.notna()]):
        return False
    # Measurements may be distinct, and sorted too, but are not evenly spaced.
    steps = np.diff(np.unique(numbers.dropna()))
    is_counter = len(steps) and np.mean(steps == steps.min()) >= 0.8
    is_serial = is_counter and not re.fullmatch(_MEASURE, words)
    return bool(
        re.fullmatch(_ID, words)
        or (
            distinct >= 0.95 * n and (is_serial or re.fullmatch(_SERIAL, words))
        )
    )
