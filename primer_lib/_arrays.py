"""Refuse values that no method can compute with, and name the cause."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import assert_all_finite

from primer_lib._typing import Floats

# Floats end at 1.8e308, so this leaves room to add up 10⁷ differences.
LARGEST_VALUE = 1e300


def finite(name: str, values: ArrayLike, ndim: int | None = None) -> Floats:
    """Return an array of finite floats, with `ndim` axes if that is given."""
    if np.iscomplexobj(values):
        raise ValueError(f"{name} must hold real numbers, not complex ones.")
    require_no_dates(name, values)
    try:
        array = np.asarray(values, dtype=np.float64)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
    if ndim is not None and array.ndim != ndim:
        raise ValueError(
            f"{name} must be {ndim}-dimensional; got shape {array.shape}."
        )
    if array.size == 0:
        raise ValueError(f"{name} is empty.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return array


def summable(name: str, values: Floats, limit: float = LARGEST_VALUE) -> Floats:
    """Return the values, if they are finite and their sums cannot overflow."""
    # One quick pass clears all ordinary data.
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(np.linalg.norm(values)):
            return values
        assert_all_finite(values, input_name=name)
    require_at_most(name, values, limit)
    return values


def require_at_most(name: str, values: Floats, limit: float) -> None:
    """Raise if a value is larger in size than a method's arithmetic allows."""
    if (largest := np.abs(values).max()) > limit:
        raise ValueError(
            f"{name} holds a value of size {largest:.3g}. The limit is "
            f"{limit:g}, past which the arithmetic overflows. Rescale {name}."
        )


def unless_overflowed(values: Floats, what: str) -> Floats:
    """Return what was computed from finite data, if it is finite too."""
    if not np.isfinite(values).all():
        raise ValueError(f"The {what} overflowed a float. Rescale the data.")
    return values


def require_no_dates(name: str, values: Any) -> None:
    """Raise if a column holds dates, times or durations, and name it.

    As floats they would be counts of a hidden unit, and a gap would be −9e18.
    """
    if hasattr(values, "columns") and hasattr(values, "iloc"):
        columns = [
            (values.columns[j], np.asarray(values.iloc[:, j]))
            for j, dtype in enumerate(values.dtypes)
            if dtype.kind in "mMO"
        ]
    else:
        array = np.asarray(values)
        if array.dtype.kind not in "mMO":
            return
        label = getattr(values, "name", None)
        columns = (
            list(enumerate(array.T)) if array.ndim == 2 else [(label, array)]
        )
    for label, column in columns:
        kinds = dict.fromkeys(map(type, column.flat))
        # pandas' gap, NaT, passes for a date in a column of any kind.
        for kind in sorted(kinds, key=lambda kind: kind.__name__ == "NaTType"):
            if problem := _why_not_a_number(kind):
                where = name if label is None else f"Column {label!r} of {name}"
                raise ValueError(f"{where} holds {problem}.")


def _why_not_a_number(kind: type) -> str | None:
    """Say how to make numbers of this type, if it measures time."""
    if issubclass(kind, datetime.timedelta | np.timedelta64):
        return (
            "durations, not numbers. Choose a unit, as in "
            'column / np.timedelta64(1, "D") for days'
        )
    if issubclass(kind, datetime.time):
        return (
            "times of day, not numbers. Count the hours, as in "
            "[t.hour + t.minute / 60 for t in column]"
        )
    if kind.__name__ == "Period":
        return (
            "periods, not numbers. Count the days to their start, as in "
            "(column.dt.start_time - pd.Timestamp(0)) / pd.Timedelta(days=1)"
        )
    if issubclass(kind, datetime.date | np.datetime64):
        return (
            "dates, not numbers. Count the days from a fixed date, as in "
            "(pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz='UTC')) "
            "/ pd.Timedelta(days=1)"
        )
    return None


def require_unmixed_labels(name: str, labels: ArrayLike | None) -> None:
    """Raise if text stands beside anything else, such as a gap.

    NumPy would turn a NaN there into the text "nan", and so into a class.
    """
    if isinstance(labels, np.ndarray) and labels.dtype != object:
        return
    if np.asarray(labels).dtype.kind not in "OU":
        return
    given = np.asarray(labels, dtype=object)
    odd = [label for label in given.flat if not isinstance(label, str)]
    if 0 < len(odd) < given.size:
        raise ValueError(
            f"{name} holds {odd[0]!r} among text. Labels must be all text or "
            "all of one numeric type, with none missing."
        )
