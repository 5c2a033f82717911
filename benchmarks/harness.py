"""Run one task with our library and with scikit-learn, and compare them."""

import math
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

# The most that our time over scikit-learn's may be, in any workload.
CEILING = 3.0
# Each library runs this often, and quick tasks fill the time. A slow task
# varies little from run to run, so no round starts after `MAX_SECONDS`.
MIN_ROUNDS = 3
MIN_SECONDS, MAX_SECONDS = 2.0, 10.0
# Growth may pass the method's power of n by this factor, for a logarithm and
# for data that no longer fits in the processor's cache.
GROWTH_SLACK = 2.5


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
        rows: The number of rows at which it counts in the means.
        target: The most that our time over scikit-learn's may be.
        known_miss: Where the target is known to be missed, the most that the
            ratio may be even so. The benchmarks' page gives the reason.
        multiples: The sizes to run, as multiples of `rows`. The first is 1.
        time_power: The method's time grows as this power of the rows.
        memory_power: Its memory grows as this power.
        max_megabytes: The most memory that we may allocate.
        tolerance: How far apart two accuracies may be and count as equal.
        in_mean: Whether it counts in the mean of all workloads.
        is_usual: Whether it also counts among the usual ones of Parts I to V.
    """

    name: str
    make_task: Callable[[int], Task]
    rows: int
    target: float = CEILING
    known_miss: float = 0
    multiples: tuple[float, ...] = (1, 10)
    time_power: float = 1
    memory_power: float = 1
    max_megabytes: float = 1_000
    tolerance: float = 1e-3
    in_mean: bool = True
    is_usual: bool = False


def peer(
    name: str, make_task: Callable[[int], Task], rows: int, **others: Any
) -> Workload:
    """Report scikit-learn's fastest method, which fits another model.

    So there is no target, and the accuracies need only be near each other.
    """
    return Workload(
        name, make_task, rows, math.inf, tolerance=0.05, in_mean=False, **others
    )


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

    def growth(self, other: "Result") -> tuple[float, float, float]:
        """Return how many times the rows, time and memory the larger has."""
        small, large = sorted([self, other], key=lambda each: each.rows)
        return (
            large.rows / small.rows,
            large.our_seconds / small.our_seconds,
            large.megabytes / small.megabytes,
        )

    def failures(self, first: "Result") -> list[str]:
        """Return each way in which it fell short, given the usual size's."""
        limits = self.workload
        gap = abs(self.our_accuracy - self.their_accuracy)
        rows, seconds, memory = self.growth(first)
        met = {
            "too slow": self.ratio <= max(limits.target, limits.known_miss),
            "too large": self.megabytes <= limits.max_megabytes,
            "unequal accuracy": gap <= limits.tolerance,
            "time grows too fast": (
                seconds <= GROWTH_SLACK * rows**limits.time_power
            ),
            "memory grows too fast": (
                memory <= GROWTH_SLACK * rows**limits.memory_power
            ),
        }
        return [failure for failure, is_met in met.items() if not is_met]


def measure(workload: Workload, rows: int) -> Result:
    """Run a workload at one size, on one thread."""
    task = workload.make_task(rows)
    ours: list[float] = []
    theirs: list[float] = []
    with threadpool_limits(limits=1):
        # Tracing slows the code, so this run is not timed. It also warms up.
        our_output, megabytes = _with_peak_memory(task.ours)
        # They run in turn, so that a busy spell slows both alike.
        while not _is_enough(len(ours), sum(ours + theirs)):
            ours.append(_timed(task.ours)[1])
            their_output, seconds = _timed(task.theirs)
            theirs.append(seconds)
        scores = task.accuracy(our_output), task.accuracy(their_output)
    return Result(workload, rows, min(ours), min(theirs), *scores, megabytes)


def _is_enough(rounds: int, seconds: float) -> bool:
    return seconds >= (MIN_SECONDS if rounds >= MIN_ROUNDS else MAX_SECONDS)


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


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
