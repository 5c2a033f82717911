"""Put a failed attempt into words: its input, its result and its error."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from primer_lib.course._attempts import Raised, parts_of, same

EXACT_DIGITS = 17  # enough to tell any two floats apart
PRINTED_LINES = 10


def describe_inputs(inputs: Mapping[str, Any]) -> list[str]:
    """Return a line for each argument, in which unequal numbers look so."""
    lines = []
    for name, value in inputs.items():
        # Numbers that agree to 14 digits differ only by rounding error.
        short, full = _rounded(value, 10), _rounded(value, 14)
        hides_a_gap = len(set(_floats(short))) < len(set(_floats(full)))
        lines.append(_show(f"    {name} = ", full if hides_a_gap else short))
    return lines


def describe_result(
    result: Any, expected: Any, rtol: float, atol: float
) -> list[str]:
    """Return both values, and then the fault in shape or the first in value."""
    digits, noise, remark = 8, atol / 1000, wrong_shape(result, expected)
    if remark is None:
        place, wanted, found = _first_difference(result, expected, rtol, atol)
        while digits < EXACT_DIGITS and (
            _text(_rounded(wanted, digits)) == _text(_rounded(found, digits))
        ):
            digits += 1
        if len(list(_floats(expected))) > 6:  # too many to compare by eye
            remark = (
                f"They first differ at {''.join(f'[{i}]' for i in place)}: "
                f"expected {_text(_rounded(wanted, digits, noise))}, "
                f"returned {_text(_rounded(found, digits, noise))}."
            )
    lines = [
        _show("expected: ", _rounded(expected, digits, noise)),
        _show("returned: ", _rounded(result, digits, noise)),
    ]
    return lines if remark is None else [*lines, remark]


def describe_error(error: Raised, parameters: list[str]) -> list[str]:
    """Return the error, and the line of the reader's code that led to it."""
    if error.kind == "SystemExit":
        lines = ["It tries to exit Python, where it should return,"]
    else:
        lines = [f"It raises {error.kind}: {error.text}"]
    if error.place is None:
        return [*lines, f"It is called with ({', '.join(parameters)})."]
    number, line = error.place
    where = f"in line {number} of your code:"
    return [*lines, where, f"    {line}", *error.advice]


def describe_printed(printed: str, which: str) -> list[str]:
    """Return the first lines that the function printed, if there are any."""
    lines = printed.splitlines()
    if len(lines) > PRINTED_LINES:
        lines[PRINTED_LINES:] = ["..."]
    indented = [f"    {line[:200]}" for line in lines]
    return [f"On {which} input it prints", *indented] if lines else []


def wrong_shape(result: Any, expected: Any, name: str = "") -> str | None:
    """Say how the result, or the part of it so named, has the wrong form."""
    parts = parts_of(result)
    if isinstance(expected, tuple | list):
        if parts is not None and len(parts) == len(expected):
            noun = "result" if isinstance(expected, tuple) else "entry"
            names = (f"{name}, {noun} {i + 1}" for i in range(len(parts)))
            faults = map(wrong_shape, parts, expected, names)
            return next(filter(None, faults), None)
    elif _shape(result) == _shape(expected) and _shape(result) is not None:
        return None
    subject = name.removeprefix(", ").capitalize()
    if isinstance(expected, np.ndarray) and parts and _shape(result):
        subject = f"The shape of {subject.lower()}" if name else "The shape"
        wanted, found = str(expected.shape), str(_shape(result))
    else:
        wanted, found = _kind(expected), _kind(result)
    return f"{subject or 'The result'} should be {wanted}, and it is {found}."


def _shape(value: Any) -> tuple | None:
    """Return the shape of numbers or text, and None for anything else."""
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        return None
    return None if array.dtype == object else array.shape


def _kind(value: Any) -> str:
    if isinstance(value, tuple):
        return f"a tuple of {len(value)} result{'s' * (len(value) != 1)}"
    if isinstance(value, list):
        return f"a list of length {len(value)}"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, bool | np.bool_):
        return "True or False"
    if isinstance(value, str):
        return "text"
    if _shape(value) == ():
        return "a single number"
    return "None" if value is None else f"of type {type(value).__name__}"


def _first_difference(
    result: Any, expected: Any, rtol: float, atol: float
) -> tuple[list[int], Any, Any]:
    """Return where two results of one shape differ, and both values there."""
    pairs = zip(parts_of(result) or [], parts_of(expected) or [], strict=True)
    for i, pair in enumerate(pairs):
        if not same(*pair, rtol, atol):
            place, wanted, found = _first_difference(*pair, rtol, atol)
            return [i, *place], wanted, found
    return [], expected, result


def _floats(value: Any) -> Iterator[float]:
    """Yield every finite float, however deeply it is nested."""
    if isinstance(value, tuple | list):
        for part in value:
            yield from _floats(part)
    elif _is_float(value):
        yield from np.extract(np.isfinite(value), value).tolist()


def _is_float(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f"
    return isinstance(value, float | np.floating)


def _rounded(value: Any, digits: int, noise: float = 0.0) -> Any:
    """Round each float to so many digits, and to 0 if it is within `noise`."""
    if isinstance(value, tuple | list):
        return type(value)(_rounded(part, digits, noise) for part in value)
    if not _is_float(value):
        return value
    rounded = [
        0.0 if abs(x) <= noise else float(f"{x:.{digits}g}")
        for x in np.ravel(value)
    ]
    return np.reshape(rounded, np.shape(value))[()]


def _text(value: Any) -> str:
    is_tiny = any(0 < abs(x) < 1e-6 for x in _floats(value))
    # This legacy mode prints a NumPy scalar as 1.5, not np.float64(1.5).
    with np.printoptions(
        threshold=100, floatmode="unique", suppress=not is_tiny, legacy="1.25"
    ):
        return repr(value)


def _show(prefix: str, value: Any) -> str:
    if inspect.isfunction(value):
        return prefix + (inspect.getdoc(value) or value.__name__)
    return prefix + _text(value).replace("\n", "\n" + " " * len(prefix))
