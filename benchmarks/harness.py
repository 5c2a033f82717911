"""Run one task with our library and with scikit-learn, and compare them."""

import math
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

# Each library runs at least this often, and quick tasks fill the time.
MIN_ROUNDS = 3
MIN_SECONDS = 2.0


@dataclass(frozen=True)
class Task:
    """The same work for both libraries, on data that is already made.

    Attributes:
        ours: Does the work that is timed, with `primer_lib`.
        theirs: Does it with scikit-learn.
        accuracy: Turns the result of either into a score. It is not timed.
    """

    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    accuracy: Callable[[Any], float]


@dataclass(frozen=True)
class Workload:
    """A task, the sizes to run it at, and what it must achieve.

    Attributes:
        name: What the report calls it.
        make_task: Builds the task for a number of rows.
        rows: The usual number of rows.
        target: The most that our time over scikit-learn's may be, if any.
        multiples: The sizes to run, as multiples of `rows`.
        max_megabytes: The most memory that we may allocate, if limited.
        tolerance: How far apart two accuracies may be and count as equal.
        in_mean: Whether it counts in the geometric means.
    """

    name: str
    make_task: Callable[[int], Task]
    rows: int
    target: float | None = None
    multiples: tuple[int, ...] = (1, 10)
    max_megabytes: float | None = None
    tolerance: float = 1e-3
    in_mean: bool = True


@dataclass(frozen=True)
class Result:
    """What one workload measured at one size."""

    workload: Workload
    rows: int
    our_seconds: float
    their_seconds: float
    our_accuracy: float
    their_accuracy: float
    megabytes: float

    @property
    def ratio(self) -> float:
        """Our time over scikit-learn's."""
        return self.our_seconds / self.their_seconds

    def failures(self) -> list[str]:
        """Return each way in which the workload fell short."""
        limits = self.workload
        gap = abs(self.our_accuracy - self.their_accuracy)
        met = {
            "too slow": self.ratio <= (limits.target or math.inf),
            "too large": self.megabytes <= (limits.max_megabytes or math.inf),
            "unequal accuracy": gap <= limits.tolerance,
        }
        return [failure for failure, is_met in met.items() if not is_met]


def measure(workload: Workload, rows: int) -> Result:
    """Run a workload at one size, on one thread."""
    task = workload.make_task(rows)
    with threadpool_limits(limits=1):
        # Tracing slows the code, so this run is not timed. It also warms up.
        our_output, megabytes = _with_peak_memory(task.ours)
        accuracies = task.accuracy(our_output), task.accuracy(task.theirs())
        seconds = _best_times(task)
    return Result(workload, rows, *seconds, *accuracies, megabytes)


def _best_times(task: Task) -> tuple[float, float]:
    """Time the two in turn, so that a busy spell slows both alike."""
    ours: list[float] = []
    theirs: list[float] = []
    while len(ours) < MIN_ROUNDS or sum(ours + theirs) < MIN_SECONDS:
        ours.append(_seconds(task.ours))
        theirs.append(_seconds(task.theirs))
    return min(ours), min(theirs)


def _seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _with_peak_memory(work: Callable[[], Any]) -> tuple[Any, float]:
    """Return the output, and the most megabytes allocated at one time.

    This counts NumPy's arrays and Python's objects, but neither the input
    nor the scratch space that compiled code allocates for itself.
    """
    tracemalloc.start()
    try:
        output = work()
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return output, peak_bytes / 1e6
