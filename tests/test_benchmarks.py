"""The harness's verdicts, on made-up measurements: nothing is timed here."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pytest

from benchmarks import __main__ as command
from benchmarks import harness
from benchmarks.harness import Result, Task, Workload, peer
from benchmarks.workloads import all_workloads

ROOT = Path(__file__).parents[1]
WORKLOAD = Workload(
    "toy", None, rows=10, target=1.5, max_megabytes=100, is_usual=True
)
MISSED = replace(WORKLOAD, known_miss=2)
PASSING = Result(WORKLOAD, 10, 1.0, 2.0, 0.9, 0.9, 50)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "ok"),
        ({"our_seconds": 3.1}, "too slow"),
        ({"megabytes": 101}, "too large"),
        ({"our_accuracy": 0.89}, "unequal accuracy"),
        ({"our_accuracy": np.nan}, "unequal accuracy"),
        ({"our_seconds": 6.1, "workload": Workload("", None, 10)}, "too slow"),
        ({"our_seconds": 99, "workload": peer("", None, 10)}, "ok"),
        ({"our_seconds": 3.9, "workload": MISSED}, "known miss"),
        ({"our_seconds": 4.1, "workload": MISSED}, "too slow"),
    ],
)
def test_a_shortfall_is_printed_and_fails(change, verdict, monkeypatch, capsys):
    result = replace(PASSING, **change)
    monkeypatch.setattr(command, "measure", lambda *_: result)
    assert command.main(["Least Squares"]) == (
        verdict not in ("ok", "known miss")
    )
    assert capsys.readouterr().out.count(f"  {verdict}\n") == 2


@pytest.mark.parametrize(
    ("change", "failures"),
    [
        ({"our_seconds": 20, "megabytes": 20}, []),
        ({"our_seconds": 30}, ["time grows too fast"]),
        ({"megabytes": 30}, ["memory grows too fast"]),
        ({"our_seconds": 99, "workload": replace(WORKLOAD, time_power=2)}, []),
    ],
)
def test_growth_is_held_to_the_methods_power(change, failures):
    small = replace(PASSING, megabytes=1)
    large = replace(small, rows=100, their_seconds=100, **change)
    assert large.failures(small) == failures
    # A workload's other size may be the smaller one.
    assert replace(small, workload=large.workload).failures(large) == failures


def test_each_workload_counts_once_at_its_usual_size(monkeypatch, capsys):
    def measure(workload, rows):
        seconds = 1.0 if rows == workload.rows else 0.1
        return replace(PASSING, our_seconds=seconds)

    monkeypatch.setattr(command, "measure", measure)
    command.main([])
    assert "all workloads: 0.50" in capsys.readouterr().out


@pytest.mark.parametrize(("seconds", "status"), [(1.1, 0), (1.3, 1)])
def test_the_mean_has_a_target_too(seconds, status, monkeypatch):
    result = replace(PASSING, our_seconds=seconds)
    monkeypatch.setattr(command, "measure", lambda *_: result)
    assert command.main([]) == status


def test_the_mean_counts_a_loss_but_no_peer():
    left_out = replace(PASSING, workload=peer("", None, 10))
    results = [PASSING, replace(PASSING, our_seconds=16), left_out]
    assert command.mean_ratio(results) == pytest.approx(2)


def test_the_page_lists_every_workload_and_the_headline_follows_from_it():
    page = (ROOT / "docs/benchmarks.md").read_text("utf8")
    readme = " ".join((ROOT / "README.md").read_text("utf8").split())
    lines = [x for x in page.splitlines() if x.count("|") == 8]
    rows = {x[1].strip(" `"): x[3:7] for x in (y.split("|") for y in lines)}
    firsts, usual, every = [], [], []
    for each in all_workloads():
        size, first, others, _ = rows[each.name]
        assert size.strip() == f"{each.rows:,}"
        ratios = re.findall(r"\d+\.\d+", first + others)
        assert len(ratios) == len(each.multiples)
        if each.in_mean:
            firsts.append(float(ratios[0]))
            usual += firsts[-1:] * each.is_usual
            every += map(float, ratios)
    headline = f"**{geometric_mean(firsts):.2f}**"
    assert headline in page
    assert f"is {geometric_mean(usual):.2f}" in page
    assert f"all {len(firsts)} workloads" in readme
    assert headline in readme
    assert f"slower in {sum(x > 1 for x in firsts)}," in readme
    assert f"{max(every):.1f} times" in readme


def test_a_filter_that_matches_nothing_lists_the_names(capsys):
    with pytest.raises(SystemExit, match="2"):
        command.main(["no such thing"])
    assert "least squares" in capsys.readouterr().err


def test_each_side_gets_its_own_accuracy_and_memory_is_ours(monkeypatch):
    monkeypatch.setattr(harness, "MIN_SECONDS", 0)
    task = Task(lambda: np.ones(10**6), lambda: np.zeros(1), np.mean)
    result = harness.measure(replace(WORKLOAD, make_task=lambda _: task), 10)
    assert (result.our_accuracy, result.their_accuracy) == (1, 0)
    assert result.megabytes == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("workload", all_workloads(), ids=lambda w: w.name)
def test_every_workload_runs_at_a_small_size(workload):
    # On few rows, each start of a mixture has an optimum of its own.
    task = workload.make_task(5_000 if "own starts" in workload.name else 500)
    ours, theirs = task.accuracy(task.ours()), task.accuracy(task.theirs())
    assert ours == pytest.approx(theirs, abs=workload.tolerance)
