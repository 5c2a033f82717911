"""Hold the numbers in the book's prose to what its cells compute."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

NOTE = "The text describes the original settings, so your results differ."
NUMBER = re.compile(
    r"(-?(?:\d+(?:,\d+)*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)(%?)"
)


@contextmanager
def prose_check() -> Iterator[None]:
    """Run checks of the prose, which must never stop a reader's experiment.

    If the block fails, a reader sees a one-line note and the chapter runs on.
    The build and the tests set `PRIMER_STRICT=1`, and there it raises.
    """
    if os.environ.get("PRIMER_STRICT") == "1":
        yield
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    # Not only assertions: with other settings, a row that the text names may
    # not exist, or an earlier check may have stopped before defining a name.
    except Exception:
        print(NOTE)


def stated(value: float, text: str) -> None:
    """Assert that `value` rounds to the number that the prose gives.

    Args:
        value: What the chapter computed.
        text: The number as written: "18.7", "-0.0076", "2,000", "69%" or
            "2.4e19". Its last digit sets the tolerance. The words beside it
            may come too, as in "11 updates", to say which 11 is meant.
    """
    numbers = NUMBER.findall(text)
    if len(numbers) != 1:
        raise ValueError(f"text must hold exactly one number; got {text!r}.")
    digits, percent = numbers[0]
    written = Decimal(digits.replace(",", ""))
    computed = float(value) * (100 if percent else 1)
    last_digit = 10.0 ** int(written.as_tuple().exponent)
    # A value exactly between two roundings may be written as either.
    if not abs(computed - float(written)) <= 0.500001 * last_digit:
        raise AssertionError(f"The text says {text}, but it is {computed:.8g}.")
