"""The progress bar that `verbose` turns on."""

import sys
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import TypeVar

import numpy as np

Step = TypeVar("Step")


def require_verbose(verbose: object) -> None:
    """Raise unless `verbose` is a flag or, as in scikit-learn, a level."""
    if not (isinstance(verbose, Integral | np.bool_) and int(verbose) >= 0):
        raise ValueError(
            "verbose must be True, False or an integer of at least 0; "
            f"got {verbose!r}."
        )


def progress(
    steps: Iterable[Step], verbose: int, unit: str, total: int | None = None
) -> Iterator[Step]:
    """Yield the steps, and if `verbose` show a bar that counts them.

    Args:
        steps: What a long loop runs over.
        verbose: Whether to show the bar.
        unit: What a step is called, such as "epoch".
        total: The most steps that there can be, if `steps` has no length.
    """
    if not verbose:
        return iter(steps)
    from tqdm import tqdm

    # A notebook would paint standard error red, as if something had failed.
    return iter(tqdm(steps, total=total, unit=unit, file=sys.stdout))
