"""The progress bar that `verbose` turns on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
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
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    with progress_bar(total, verbose, unit) as advance:
        for step in steps:
            yield step
            advance()


@contextmanager
def progress_bar(
    total: int | None, verbose: int, unit: str
) -> Iterator[Callable[..., None]]:
    """Give a loop a function to call after each of at most `total` steps.

    If `verbose`, `advance(loss=0.25)` moves a bar on by one step, and shows
    "loss=0.25" beside it. A loop that ends early leaves the bar at its count.
    """
    if not verbose:
        yield lambda **_: None
        return
    from tqdm import tqdm

    # A notebook would paint standard error red, as if something had failed.
    with tqdm(total=total, unit=unit, file=sys.stdout) as bar:

        def advance(**figures: float) -> None:
            bar.set_postfix(figures, refresh=False)
            bar.update()

        yield advance
