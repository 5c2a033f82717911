"""Name a table's columns, and leave out the rows that are no examples."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from primer_lib.course.tables._cells import (
    NO_NUMBER,
    as_text,
    label,
    name_key,
    readings,
)
from primer_lib.course.tables._wording import absent, counted, listed


def column_named(name: object, columns: Iterable[str]) -> str:
    """Return the one column that has this name, if need be in other case."""
    text = label(name)
    alike = [each for each in columns if name_key(each) == name_key(name)]
    found = [each for each in alike if each == text] or alike
    if len(found) > 1:
        raise ValueError(f"More than one column is named {text!r}. Rename one.")
    if not found:
        raise ValueError(absent(text, columns))
    return found[0]


def tidy(
    table: pd.DataFrame, names: Iterable[str], notes: list[str]
) -> pd.DataFrame:
    """Return the examples, under distinct names with `names` spelt as given."""
    header = [label(name) or f"Unnamed: {j}" for j, name in enumerate(table)]
    columns = [
        f"{name}.{header[:j].count(name)}" if name in header[:j] else name
        for j, name in enumerate(header)
    ]
    for name in names:
        columns[header.index(column_named(name, header))] = label(name)
    if renamed := [j for j, name in enumerate(header) if name != columns[j]]:
        old, new = (
            listed(np.take(each, renamed)) for each in (header, columns)
        )
        notes.append(f"Took the header's {old} for {new}.")
    table = table.set_axis(columns, axis=1)
    if table.isna().all(axis=None):
        raise ValueError("The table has a header, but no rows with any values.")
    # Given more cells than names, read_csv makes an index of the first cells.
    is_numbered = isinstance(table.index, pd.RangeIndex)
    if not (is_numbered or table.index.names[0] or table[columns[-1]].count()):
        raise ValueError(
            f"The last column, {columns[-1]!r}, is empty, so values may be "
            "under the wrong names. Read the file with read_table."
        )
    if table.index.has_duplicates:
        notes.append("Numbered the rows afresh, as some had the same name.")
        table = table.reset_index(drop=True)

    text = table.apply(as_text).dropna(how="all")
    if empty := len(table) - len(text):
        notes.append(f"Left out: {counted(empty, 'empty row')}.")
    strays = list(text.index[(text == header).mean(axis=1) > 0.5])
    for row in text.index[:1].append(text.index[:-6:-1]):
        others = text[~text.index.isin([*strays, row])]
        if row not in strays and _is_stray(text.loc[row], others):
            strays.append(row)
    for row in strays:
        cells = listed(text.loc[row].dropna(), 3)
        notes.append(f"Left out, as no example: the row with {cells}.")
    return table.loc[text.index.drop(strays)]


def _is_stray(row: pd.Series, others: pd.DataFrame) -> bool:
    """Whether a row near either end holds totals, units or a footnote."""
    cells = row.dropna()
    new = cells[~others[cells.index].eq(cells).any()]
    # In a full row, "Average" may well be a grade.
    summary = "(?:grand |sub)?totals?|sum" + "|average|mean" * row.hasnans
    if len(others) and new.str.fullmatch(f"(?i)(?:{summary}):?").any():
        return True
    if len(others) < 10 or len(new) < len(cells) or cells.map(_is_number).any():
        return False
    is_numeric = others[cells.index].head(20).map(_is_number).mean() > 0.5
    is_note = len(cells) == 1 < len(row) and not cells.iloc[0].isalnum()
    return is_note or (is_numeric & ~cells.str.fullmatch(NO_NUMBER)).any()


def _is_number(cell: object) -> bool:
    return not np.isnan(readings(cell)[:2]).all()


def without_sums(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out a last row that holds the sum of a column."""
    numbers = table.select_dtypes(float)
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    # In a column of a few small counts, the last can be the sum by chance.
    is_sum = np.isclose(last, above.sum(), rtol=1e-4, atol=0)
    if not (
        is_sum & ((above.abs() > 0).sum() >= 10) & (last > above.max())
    ).any():
        return table
    notes.append("Left out, as no example: the last row, which holds totals.")
    return table.iloc[:-1].copy()
