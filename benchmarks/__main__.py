"""Time the library beside scikit-learn, on one thread, at equal accuracy.

The exit status is 1 if the accuracies differ, or a target is newly missed.
"""

import argparse
import sys
from statistics import geometric_mean

from benchmarks.harness import Result, measure
from benchmarks.workloads import all_workloads

# For the mean over all workloads, and over the usual ones of Parts I to V.
MEAN_TARGET, USUAL_MEAN_TARGET = 1.0, 0.6
HEADER = (
    f"{'workload':<28}{'rows':>11}{'ours ms':>10}{'theirs ms':>11}{'ratio':>8}"
    f"{'target':>8}{'our acc':>10}{'their acc':>11}{'peak MB':>9}"
    f"{'time ×':>8}{'MB ×':>6}  result"
)


def report_line(result: Result, first: Result) -> str:
    """Return the table's row for a result, and its growth from `first`."""
    _, seconds, memory = result.growth(first)
    is_met = result.ratio <= result.workload.target
    verdict = ", ".join(result.failures(first)) or (
        "ok" if is_met else "known miss"
    )
    growth = "" if result is first else f"{seconds:>8.1f}{memory:>6.1f}"
    return (
        f"{result.workload.name:<28}{result.rows:>11,}"
        f"{1e3 * result.our_seconds:>10.1f}{1e3 * result.their_seconds:>11.1f}"
        f"{result.ratio:>8.3f}{result.workload.target:>8g}"
        f"{result.our_accuracy:>10.4f}{result.their_accuracy:>11.4f}"
        f"{result.megabytes:>9.0f}{growth:>14}"
        f"  {verdict}"
    )


def mean_ratio(results: list[Result]) -> float:
    """Return the geometric mean of the ratios that count towards it."""
    return geometric_mean(
        each.ratio for each in results if each.workload.in_mean
    )


def main(arguments: list[str]) -> int:
    """Run the chosen workloads, print the table, and return the status."""
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__
    )
    parser.add_argument(
        "filter", nargs="?", default="", help="part of a workload's name"
    )
    wanted = parser.parse_args(arguments).filter.lower()
    workloads = all_workloads()
    chosen = [each for each in workloads if wanted in each.name.lower()]
    if not chosen:
        names = ", ".join(each.name for each in workloads)
        parser.error(f"no name contains {wanted!r}. Choose from: {names}")

    print(HEADER)
    firsts, failed = list[Result](), False
    for workload in chosen:
        for multiple in workload.multiples:
            result = measure(workload, round(multiple * workload.rows))
            if multiple == 1:  # each workload counts once in the means
                firsts.append(result)
            print(report_line(result, firsts[-1]), flush=True)
            failed |= bool(result.failures(firsts[-1]))

    if not wanted:
        usual = [each for each in firsts if each.workload.is_usual]
        print()
        for rows, counted, target in [
            ("all workloads", firsts, MEAN_TARGET),
            ("the usual ones", usual, USUAL_MEAN_TARGET),
        ]:
            mean = mean_ratio(counted)
            print(f"Geometric mean of {rows}: {mean:.2f} (target {target})")
            failed |= mean > target
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
