"""Time the library beside scikit-learn, on one thread, at equal accuracy.

The exit status is 1 if a target is missed or the accuracies differ.
"""

import argparse
import sys
from statistics import geometric_mean

from benchmarks.harness import Result, measure
from benchmarks.workloads import all_workloads

# For the mean over all workloads, and over those with a target of their own.
MEAN_TARGET, TARGETED_MEAN_TARGET = 1.0, 0.6
HEADER = (
    f"{'workload':<22}{'rows':>8}{'ours ms':>10}{'theirs ms':>11}{'ratio':>7}"
    f"{'target':>8}{'our acc':>9}{'their acc':>11}{'peak MB':>9}  result"
)


def report_line(result: Result) -> str:
    """Return the row of the table for one result."""
    return (
        f"{result.workload.name:<22}{result.rows:>8,}"
        f"{1e3 * result.our_seconds:>10.1f}{1e3 * result.their_seconds:>11.1f}"
        f"{result.ratio:>7.2f}{result.workload.target or '-':>8}"
        f"{result.our_accuracy:>9.4f}{result.their_accuracy:>11.4f}"
        f"{result.megabytes:>9.0f}  {', '.join(result.failures()) or 'ok'}"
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
    results = []
    for workload in chosen:
        for multiple in workload.multiples:
            results.append(measure(workload, multiple * workload.rows))
            print(report_line(results[-1]), flush=True)

    failed = any(result.failures() for result in results)
    if not wanted:
        targeted = [each for each in results if each.workload.target]
        print()
        for rows, counted, target in [
            ("all rows", results, MEAN_TARGET),
            ("rows with a target", targeted, TARGETED_MEAN_TARGET),
        ]:
            mean = mean_ratio(counted)
            print(f"Geometric mean of {rows}: {mean:.2f} (target {target})")
            failed |= mean > target
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
