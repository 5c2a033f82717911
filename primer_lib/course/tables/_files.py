"""Find the table in a CSV file or a workbook, and write answers to one."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from bs4 import UnicodeDammit
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from primer_lib.course.tables._cells import Cells, label, name_key
from primer_lib.course.tables._kinds import kind_of
from primer_lib.course.tables._rows import column_named, tidy
from primer_lib.course.tables._wording import counted

# The header is looked for in this many lines.
_TOP = 100


def read_table(path: str | PathLike[str], target: str) -> pd.DataFrame:
    """Read a CSV file or an .xlsx workbook, however it was saved.

    The header is the line that holds `target`, in any letter case. Rows that
    are no examples, such as a title or a total, are left out. A column becomes
    numbers or dates if it can be read in one way only. Any other, and any
    identifier, stays as it was written, for `pose_problem` to settle.

    Returns:
        The table. Its `attrs["notes"]` has a line for each repair.
    """
    notes: list[str] = []
    table = tidy(read_cells(path, [target], notes), [target], notes)
    notations = {}
    for name in table:
        repairs: list[str] = []
        cells = Cells(table[name], repairs)
        kind, notations[name] = kind_of(cells), cells.notation
        with suppress(ValueError):
            if kind == "date":
                table[name] = cells.dates([cells.notation])
            elif kind == "number":
                x = cells.numbers([cells.notation])
                is_whole = ((x % 1 == 0) & (x.abs() < 2**53)).all()
                table[name] = x.astype("int64") if is_whole else x
            notes += repairs
    table.attrs = {"notes": notes, "notations": notations}
    return table.reset_index(drop=True)


def read_cells(
    path: str | PathLike[str], names: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Return the cells below the line that holds most of these names."""
    file, keys = Path(path).expanduser(), set(map(name_key, names))
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        book = openpyxl.load_workbook(file, data_only=True).worksheets
        sheets = [[list(map(_shown, row)) for row in sheet] for sheet in book]
    else:
        sheets = [_split(file.read_bytes(), keys, notes)]

    def merit(row: list[Any]) -> tuple[int, int]:
        """A title can hold a name too, but has fewer words than the header."""
        cells = list(map(name_key, row))
        return len(keys & set(cells)), sum(x[:1].isalpha() for x in cells)

    rows = max(sheets, key=lambda rows: max(map(merit, [[], *rows[:_TOP]])))
    if not any(rows):
        raise ValueError(f"The file {file.name!r} is empty.")
    header = max(rows[:_TOP], key=merit)
    top, width = rows.index(header), len(header)
    column_named(names[0], list(map(label, header)))
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        notes.append(f"Read the sheet {book[sheets.index(rows)].title!r}.")
    if top:
        notes.append(f"Left out: {counted(top, 'line')} above the header.")
    body = rows[top + 1 :]
    for line, row in enumerate(body, top + 2):
        if any(map(label, row[width:])):
            raise ValueError(
                f"Line {line} has {len(row)} cells, but the header has {width}."
                " If a value holds the separator, put it in quotation marks."
            )
    if short := sum(1 < len(row) < width - (not header[-1]) for row in body):
        notes.append(f"Took gaps to end {counted(short, 'row')} of few cells.")
    padded = [(row + [""] * width)[:width] for row in body]
    table = pd.DataFrame(padded, columns=header, dtype=object)
    return table.mask(table == "")


def _split(data: bytes, keys: set[str], notes: list[str]) -> list[list[Any]]:
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = (decoded.unicode_markup or "").replace("\0", "")
    if decoded.original_encoding not in ("utf-8", None):
        notes.append(f"Decoded the file from {decoded.original_encoding}.")
    # The separator is the mark that sets a known name apart in its line.
    _, count, mark = max(
        (len(keys & {name_key(x).strip('"') for x in cells}), len(cells), mark)
        for line in ["", *text.splitlines()[:_TOP]]
        for mark in ",;\t|"
        for cells in [line.split(mark)]
    )
    if mark != "," and count > 1:
        notes.append(f"Cut the lines at each {mark!r}.")
    if re.search(rf"(?m)(^|[{mark}]) +([{mark}]|\r?$)", text):
        notes.append("Read a cell of spaces as a gap.")
    lines = io.StringIO(text, newline="")
    cut = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True)
    try:
        return list(cut)
    except csv.Error as error:
        raise ValueError(
            f"A quotation mark is out of place by line {cut.line_num}: {error}."
        ) from None


def _shown(cell: Any) -> object:
    """Return a workbook's cell as its reader sees it: 007, and 12%."""
    if type(cell.value) in (int, float) and "%" in cell.number_format:
        return float(f"{100 * cell.value:.15g}")
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else cell.value


def write_answers(answers: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a new .xlsx workbook, in which all text stays text.

    From a CSV file, a spreadsheet would drop the zeros of `007`, and would run
    `=1+1` as a formula. If the file exists, this raises `FileExistsError`.
    """
    if Path(path).suffix.lower() != ".xlsx":
        raise ValueError(
            f"The answers are a workbook, so {str(path)!r} must end in .xlsx."
        )
    book = openpyxl.Workbook()
    rows = answers.astype(object).where(answers.notna(), None).to_numpy()
    for i, row in enumerate([answers.columns, *rows], 1):
        for j, value in enumerate(row, 1):
            cell = book.active.cell(i, j)
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
                cell.data_type, cell.quotePrefix = "s", True
            else:
                cell.value = value
    with Path(path).open("xb") as file:
        book.save(file)
