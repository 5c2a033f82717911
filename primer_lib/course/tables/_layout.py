"""Decide how to read each column, and read new rows in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike

import numpy as np
import pandas as pd

from primer_lib._validation import choice
from primer_lib.course.tables._cells import (
    MARKS,
    ORDERS,
    Cells,
    Hints,
    as_text,
    as_written,
    category_key,
    name_key,
)
from primer_lib.course.tables._files import read_cells
from primer_lib.course.tables._kinds import kind_of
from primer_lib.course.tables._rows import column_named, tidy
from primer_lib.course.tables._wording import bullets, listed, treating

_KINDS = ["number", "category", "as written", "date", "identifier", "ignore"]
_NOTATIONS = dict.fromkeys(MARKS, "number") | dict.fromkeys(ORDERS, "date")
_SUITABLE = {"target": _KINDS[:3], "time": ["number", "date"], "group": _KINDS}


@dataclass
class Column:
    """How one column is read. The first reading fills in the last two."""

    kind: str
    declared: str | None
    notation: str | None
    span: tuple[float, float] | None = None
    spellings: dict[str, str] = field(default_factory=dict)

    def read(self, cells: Cells, word: str | None, nearby: Hints) -> pd.Series:
        """Return floats, dates or text. `word` is from `treat_as`."""
        if self.kind == "category":
            return self._categories(cells)
        if self.kind not in ("number", "date"):
            return as_text(cells.column)
        forced = self.kind in (word, self.declared)
        # From the strongest evidence to the weakest.
        agreed = self.notation if self.notation in nearby else None
        hints = [word, cells.notation, agreed, self._nearer(cells)]
        hints += [*nearby, self.notation]
        if self.kind == "date":
            return cells.dates(hints, forced)
        return self._without_codes(cells, cells.numbers(hints, forced), forced)

    def _categories(self, cells: Cells) -> pd.Series:
        text = cells.categories(self.spellings)
        seen = {category_key(each): each for each in text.dropna().unique()}
        self.spellings = self.spellings or seen
        if new := [seen[key] for key in seen if key not in self.spellings]:
            cells.notes.append(
                f"New to the model in {cells.name!r}: {listed(new, 4)}."
            )
        return text

    def _nearer(self, cells: Cells) -> str | None:
        """Return the notation that puts more new values in the usual range."""
        if self.span is None:
            return None
        inside = [cells.values[key].between(*self.span).sum() for key in MARKS]
        return None if inside[0] == inside[1] else MARKS[np.argmax(inside)]

    def _without_codes(
        self, cells: Cells, values: pd.Series, forced: bool
    ) -> pd.Series:
        """Make gaps of codes such as -999, and name any other wild value."""
        nines = values.abs().isin(10.0 ** np.arange(2, 16) - 1)
        rest = values[~nines].dropna().drop_duplicates().sort_values()
        rest = rest.iloc[1:-1] if len(rest) > 20 else rest
        self.span = low, high = self.span or (rest.min(), rest.max())
        beyond = np.maximum(low - values, values - high) / (
            high - low or np.nan
        )
        is_absurd = (beyond > 10) | ((values < 0) & (low >= 0))
        codes = nines & is_absurd & (not forced)
        far = (beyond > 3) & ~codes
        undo = f"If it is a value, {treating(cells.name, 'number')}"
        for rows, fate in [(codes, f"Read as a gap. {undo}"), (far, "Kept")]:
            if wild := listed(cells.text[rows].unique(), 3):
                cells.notes.append(
                    f"{cells.name!r} holds {wild}, far from its usual "
                    f"{low:g} to {high:g}. {fate}."
                )
        return values.mask(codes)


@dataclass(frozen=True)
class Layout:
    """What was decided about a table's features. Save it with the model.

    Attributes:
        columns: How to read each column that the features come from.
        features: The features' names, in the model's order.
    """

    columns: dict[str, Column]
    features: list[str]

    def read(
        self,
        path: str | PathLike[str],
        treat_as: Mapping[str, str] | None = None,
    ) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
        """Read a file of new rows, which needs no target, for the model.

        Each column is of the kind that it was in training, and each category
        is spelt as it was. If a value can be read in two ways, and neither
        `treat_as` nor the file says which, the training table does.

        Returns:
            The features; the file's other columns, such as identifiers and
            dates, as they were written (all of them, if it has no others); and
            a note of each repair.
        """
        notes: list[str] = []
        names = list(self.columns)
        table = tidy(read_cells(path, names, notes), names, notes)
        cells = {name: Cells(table[name], notes) for name in names}
        typed = _read(self.columns, cells, _declared(treat_as, table), {})
        others = as_written(table.drop(columns=self.features, errors="ignore"))
        others = others.dropna(axis=1, how="all")
        return (
            features_of(typed)[self.features],
            as_written(table) if others.empty else others,
            list(dict.fromkeys(notes)),
        )


def decide(
    table: pd.DataFrame,
    roles: Mapping[str, str],
    treat_as: Mapping[str, str] | None,
    notes: list[str],
) -> tuple[dict[str, Column], pd.DataFrame]:
    """Return how to read each column of a training table, and the result."""
    declared = _declared(treat_as, table)
    role_of = {name_key(name): role for role, name in roles.items()}
    if len(role_of) < len(roles):
        raise ValueError("The column to split by cannot be the target.")
    # `read_table` leaves these, as a number no longer shows its notation.
    notations = table.attrs.get("notations", {})
    cells = {name: Cells(table[name], notes) for name in table}
    columns = {}
    for name in table:
        word, role = declared.get(name), role_of.get(name_key(name))
        kind = _NOTATIONS.get(word or "", word) or kind_of(cells[name], role)
        if role:
            choice(f"The kind of the {role} {name!r}", kind, _SUITABLE[role])
        notation = word if word in _NOTATIONS else notations.get(name)
        columns[name] = Column(kind, word, notation or cells[name].notation)
        if kind == "identifier" and not word:
            notes.append(
                f"{name!r} looks like an identifier or free text, so it is no "
                "feature, but goes beside the predictions. To use it, "
                f"{treating(name, 'category')}, or use 'number'."
            )
            if len(roles) == 1 and cells[name].text.duplicated().mean() > 0.1:
                notes.append(
                    f"Rows share values of {name!r}. To keep them together, "
                    "name it as the group."
                )
        if kind == "date" and len(roles) == 1:
            notes.append(
                f"To forecast, split by time: name {name!r} as the time."
            )
    return columns, _read(columns, cells, declared, notations)


def features_of(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with each column of dates made into four numbers."""
    features = {}
    for name, column in table.items():
        if column.dtype.kind != "M":
            features[name] = column
            continue
        parts = {
            "days": (column - pd.Timestamp("1970")) / pd.Timedelta(days=1),
            "month": column.dt.month,
            "weekday": column.dt.day_of_week,
            "hour": column.dt.hour,
        }
        features |= {f"{name} ({k})": x.astype(float) for k, x in parts.items()}
    return pd.DataFrame(features)


def _declared(
    treat_as: Mapping[str, str] | None, table: pd.DataFrame
) -> dict[str, str]:
    words = treat_as or {}
    if not isinstance(words, Mapping):
        raise TypeError(f"treat_as must be a dictionary; got {words!r}.")
    for name, word in words.items():
        choice(f"treat_as[{name!r}]", word, [*_KINDS, *_NOTATIONS])
    return {column_named(name, table): word for name, word in words.items()}


def _read(
    columns: Mapping[str, Column],
    cells: Mapping[str, Cells],
    declared: Mapping[str, str],
    notations: Mapping[str, str | None],
) -> pd.DataFrame:
    """Return every column as its kind, or raise with the faults of them all."""
    proved = {
        notations.get(name) or cells[name].notation
        for name, column in columns.items()
        if column.kind in ("number", "date")
    }
    # What the file's other columns prove is a hint, unless they disagree.
    nearby = [
        each
        for pair in (MARKS, ORDERS)
        for each in pair
        if proved & set(pair) == {each}
    ]
    typed, faults = {}, []
    for name, column in columns.items():
        try:
            typed[name] = column.read(cells[name], declared.get(name), nearby)
        except ValueError as fault:
            faults.append(str(fault))
    if faults:
        raise ValueError(f"The table cannot be used yet.\n{bullets(faults)}")
    return pd.DataFrame(typed)
