"""Run one student's answers in a process of their own, within limits."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import cloudpickle
import psutil

WORKER = Path(__file__).with_name("_worker.py")
LOADING_SECONDS = 60  # for Python and the imports, before an answer's own time
MOST_RETURNED = 50e6  # bytes, from all the cases of one answer
WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Stopped:
    """An answer that did not finish. `why` goes on from "It"."""

    why: str


def run_answers(
    jobs: Sequence[Any], limits: Limits, abandon: Event
) -> list[Any]:
    """Return what the worker reports for each job, or why it was stopped.

    A job that is stopped takes its process with it, and the rest get another.
    """
    outcomes: list[Any] = []
    while len(outcomes) < len(jobs) and not abandon.is_set():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            rest = jobs[len(outcomes) :]
            outcomes += _run_until_stopped(rest, Path(folder), limits, abandon)
    return outcomes


def _run_until_stopped(
    jobs: Sequence[Any], folder: Path, limits: Limits, abandon: Event
) -> list[Any]:
    # Plain pickle cannot carry a function that is one of a case's arguments.
    (folder / "job").write_bytes(cloudpickle.dumps(jobs))
    outcomes: list[Any] = []
    with _Process(folder) as process:
        for number in range(len(jobs)):
            started, done = (
                folder / f"{number}.started",
                folder / f"{number}.done",
            )
            stopped = process.wait_for(
                started, LOADING_SECONDS, limits.megabytes, abandon
            ) or process.wait_for(
                done, limits.seconds, limits.megabytes, abandon
            )
            outcomes.append(stopped or _report(done))
            if stopped:
                break
    return outcomes


def _report(path: Path) -> Any:
    if path.stat().st_size > MOST_RETURNED:
        return Stopped(f"returned more than {MOST_RETURNED / 1e6:g} MB")
    return pickle.loads(path.read_bytes())


class _Process:
    """A worker, with every process that it is seen to start."""

    def __init__(self, folder: Path) -> None:
        scratch = folder / "scratch"
        scratch.mkdir()
        settings = dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(scratch))
        settings |= {"OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
        self.worker = psutil.Popen(
            [sys.executable, "-P", WORKER, folder],
            cwd=scratch,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.family: set[psutil.Process] = {self.worker}

    def __enter__(self) -> "_Process":
        return self

    def __exit__(self, *_: object) -> None:
        self._megabytes()  # which finds any that has just started
        for member in self.family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        self.worker.wait()

    def wait_for(
        self, file: Path, seconds: float, megabytes: float, abandon: Event
    ) -> Stopped | None:
        """Wait until the file exists, or else say why it never will."""
        deadline = time.monotonic() + seconds
        while True:
            has_ended = self.worker.poll() is not None
            if file.exists():
                return None
            if has_ended:
                return Stopped("ended Python, or crashed it")
            if self._megabytes() > megabytes:
                return Stopped(f"used more than {megabytes:g} MB of memory")
            if time.monotonic() > deadline or abandon.wait(WATCH_SECONDS):
                return Stopped(f"timed out after {seconds:g} seconds")

    def _megabytes(self) -> float:
        with contextlib.suppress(psutil.Error):
            self.family.update(self.worker.children(recursive=True))
        used = 0
        for member in self.family:
            with contextlib.suppress(psutil.Error):
                used += member.memory_info().rss
        return used / 1e6
