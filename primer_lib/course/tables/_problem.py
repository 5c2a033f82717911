"""Divide a table into features, a target and rows to predict."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from primer_lib.course.tables._cells import (
    as_text,
    as_written,
    holds_numbers,
    label,
)
from primer_lib.course.tables._kinds import FEW
from primer_lib.course.tables._layout import Layout, decide, features_of
from primer_lib.course.tables._rows import tidy, without_sums
from primer_lib.course.tables._wording import bullets, counted, listed, treating

# Enough to test on a quarter, and to cut the rest into folds.
_MIN_ROWS = 30
_MIN_CLASS_ROWS = 8
_MANY_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Problem:
    """A table set out for learning. Print it to see what was decided.

    Rows keep the table's index. Numbers are floats, categories are text,
    and a gap in either is NaN.

    Attributes:
        X: The features of the n rows that have a target.
        y: Their n targets.
        X_unlabelled: The features of the rows whose target is missing.
        numbers: The names of the numeric features.
        categories: The names of the other features.
        is_classification: Whether the target is a category.
        notes: What was repaired or left out, and what deserves a second look.
        identifiers: The columns that name the rows, as written, for all rows.
        times: The n dates or numbers to split by, or None.
        groups: The n groups to split by, or None.
        layout: How to read a file of new rows.
    """

    X: pd.DataFrame
    y: pd.Series
    X_unlabelled: pd.DataFrame
    numbers: list[str]
    categories: list[str]
    is_classification: bool
    notes: list[str]
    identifiers: pd.DataFrame | None = None
    times: pd.Series | None = None
    groups: pd.Series | None = None
    layout: Layout | None = None

    def __str__(self) -> str:
        if self.is_classification:
            classes = listed(sorted(self.y.unique()))
            task = f"Classification: {self.y.name!r} is one of {classes}."
        else:
            span = f"{self.y.min():g} to {self.y.max():g}"
            task = f"Regression: {self.y.name!r} runs from {span}."
        return bullets(
            [
                task,
                f"{len(self.y):,} rows to learn from.",
                f"Numbers: {listed(self.numbers, 20) or 'none'}.",
                f"Categories: {listed(self.categories, 20) or 'none'}.",
                *self.notes,
            ]
        )


def pose_problem(
    table: pd.DataFrame,
    target: str,
    treat_as: Mapping[str, str] | None = None,
    *,
    time: str | None = None,
    group: str | None = None,
) -> Problem:
    """Sort a table's columns into kinds, and set it out for learning.

    A date gives four numbers: days since 1970, month, weekday and hour. A
    target of at most 10 different whole numbers is a category. Left out, with
    a note, are identifiers, features that do not vary, and classes of fewer
    than 8 rows. Names and categories are matched in any letter case.

    Args:
        table: From `read_table`, or from anywhere. It is not changed.
        target: The name of the column to predict.
        treat_as: By name of column: "number", "category", "date", "identifier"
            or "ignore"; "as written", for a category in which case matters and
            `NA` is a value; or the notation "decimal point", "decimal comma",
            "day first" or "month first".
        time: A column of dates or numbers, by which to split the rows.
        group: Or a column of groups to keep whole. It is no feature.

    Raises:
        ValueError: If a value is unreadable or ambiguous, or there is too
            little to learn from. The message names the cause and the remedy.
    """
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"table must be a DataFrame; got {type(table)}.")
    if table.shape[1] == 1:
        raise ValueError(
            f"The table has one column, {listed(table)}. If the file has more, "
            "read it with read_table."
        )
    if time is not None and group is not None:
        raise ValueError(
            "Name one column to split by: time to forecast later rows, or "
            "group to predict for new groups."
        )
    target = label(target)
    roles = {
        role: label(name)
        for role, name in {
            "target": target,
            "time": time,
            "group": group,
        }.items()
        if name is not None
    }
    notes = list(table.attrs.get("notes", []))
    table = tidy(table, roles.values(), notes)
    columns, typed = decide(table, roles, treat_as, notes)
    typed = without_sums(typed, notes)
    y = typed[target]
    are_codes = (
        holds_numbers(y) and y.nunique() <= FEW and not (y % 1 > 0).any()
    )
    if are_codes and not columns[target].declared:
        typed[target] = as_text(y)
    examples = _examples(typed, roles, notes)

    group = roles.get("group")
    identifiers = [
        name
        for name in table
        if columns[name].kind == "identifier" or name == group
    ]
    ignored = [name for name in table if columns[name].kind == "ignore"]
    used = examples.drop(columns=[target, *identifiers, *ignored])
    # A feature may vary only between a value and a gap.
    varies = used.nunique(dropna=False) > 1
    if not varies.any():
        raise ValueError(
            "No feature is left: every column but the target is an "
            "identifier, ignored, empty or constant."
        )
    if not varies.all():
        flat = listed(used.columns[~varies])
        notes.append(f"Left out, as empty or constant: {flat}.")
    X = features_of(used.loc[:, varies])
    X = X.loc[:, X.nunique(dropna=False) > 1]
    return Problem(
        X=X,
        y=examples[target],
        X_unlabelled=features_of(typed[y.isna()])[X.columns],
        numbers=[name for name in X if holds_numbers(X[name])],
        categories=[name for name in X if not holds_numbers(X[name])],
        is_classification=not holds_numbers(examples[target]),
        notes=[*dict.fromkeys(notes), *_doubts(X, examples[target])],
        identifiers=as_written(table[identifiers]),
        times=examples.get(roles.get("time")),
        groups=examples.get(group),
        layout=Layout(
            {name: columns[name] for name in used.columns[varies]}, list(X)
        ),
    )


def _examples(
    table: pd.DataFrame, roles: Mapping[str, str], notes: list[str]
) -> pd.DataFrame:
    """Return the rows that can teach and test, or raise if they are too few."""
    for role, name in roles.items():
        if gaps := table[name].isna().sum():
            fate = "kept apart to predict" if role == "target" else "left out"
            notes.append(
                f"The {role} is missing in {counted(gaps, 'row')}, {fate}."
            )
        table = table[table[name].notna()]
    target = roles["target"]
    if not holds_numbers(table[target]) and len(table) >= _MIN_ROWS:
        table = _without_rare_classes(table, target, notes)
    if len(table) < _MIN_ROWS:
        raise ValueError(
            f"The target {target!r} has a usable value in "
            f"{counted(len(table), 'row')}. To fit, compare and test models "
            f"takes at least {_MIN_ROWS}."
        )
    for role, name in roles.items():
        values, least = table[name].unique(), 2 if role == "target" else 3
        if len(values) < least:
            raise ValueError(
                f"The {role} {name!r} is always {listed(values)}. To train, "
                f"validate and test takes {least} different values."
            )
    return table


def _without_rare_classes(
    examples: pd.DataFrame, target: str, notes: list[str]
) -> pd.DataFrame:
    counts = examples[target].value_counts()
    rare = counts[counts < _MIN_CLASS_ROWS]
    if rare.empty:
        return examples
    if len(counts) - len(rare) < 2 or rare.sum() > len(examples) / 2:
        raise ValueError(
            f"The target {target!r} has {len(counts):,} classes in "
            f"{len(examples):,} rows, and too many have fewer than the "
            f"{_MIN_CLASS_ROWS} rows needed to learn and test a class: "
            f"{listed(rare.index)}. Merge classes, or collect more rows. If "
            f"it is a quantity, {treating(target, 'number')}."
        )
    notes.append(
        f"Left out: {counted(rare.sum(), 'row')} of {listed(rare.index)}. "
        f"A class needs {_MIN_CLASS_ROWS} rows to be learned and tested. "
        "The model will never predict these, and no score counts them."
    )
    return examples[~examples[target].isin(rare.index)]


def _doubts(X: pd.DataFrame, y: pd.Series) -> Iterator[str]:
    """Yield a sentence for each thing that the reader should look into."""
    if (gaps := X.isna().sum()).any():
        yield (
            f"Features with gaps: {listed(gaps.index[gaps > 0])}, with "
            f"{counted(gaps.sum(), 'gap')} in all."
        )
    is_sorted = (y != y.shift()).sum() == y.nunique() < len(y) / 2
    for name, column in X.items():
        lone = column.dropna().drop_duplicates(keep=False)
        if len(lone) and not holds_numbers(column):
            yield (
                f"{name!r} has values that occur only once, and may be "
                f"mistyped: {listed(lone, 4)}."
            )
        elif is_sorted and column.is_unique and column.is_monotonic_increasing:
            yield (
                f"The rows are sorted by the target, and {name!r} rises down "
                f"them. If it only numbers them, {treating(name, 'ignore')}."
            )
    if repeats := X.join(y).duplicated().sum():
        yield (
            f"An earlier row is repeated in {counted(repeats, 'row')}. If "
            "these record one thing twice, the scores will be too good."
        )
    if len(y) > _MANY_ROWS:
        yield (
            "With this many rows, comparing models can take minutes. For a "
            f"first pass, use table.sample({_MANY_ROWS})."
        )
