"""Run a class's answers side by side, and judge what they did."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from tqdm import tqdm

from primer_lib.course._advice import advice
from primer_lib.course._attempts import Raised
from primer_lib.course._checking import Verdict, cases_of, judge, mark
from primer_lib.course._feedback import describe_error
from primer_lib.course._marking._answers import Answer, find_answer
from primer_lib.course._marking._processes import Limits, Stopped, run_answers
from primer_lib.course._marking._submissions import Submission, names_in
from primer_lib.course._marking._tasks import Task

NO_ANSWER = "Not attempted: the file has no function {} of your own."
UNREADABLE = "gave a result that could not be read, so mark it by hand."


@dataclass
class Marked:
    """One file's verdicts, by exercise, and what its teacher should know."""

    name: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def fail(self, task: Task, note: str, *details: str) -> None:
        self.notes.append(f"{task.name} {note}")
        message = "\n".join([f"Your code {note}", *details])
        self.verdicts[task.name] = Verdict("error", message)


def mark_all(
    submissions: Sequence[Submission],
    tasks: Sequence[Task],
    seed: int,
    limits: Limits,
    jobs: int,
) -> list[Marked]:
    """Mark every submission on the same cases, `jobs` of them at a time."""
    cases = {task.name: cases_of(task.exercise, seed) for task in tasks}
    for task in tasks:  # raises if the solution itself fails on these cases
        mark(task.exercise, task.exercise.solution, seed)
    marked = [Marked(submission.name) for submission in submissions]
    abandon = Event()
    with ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, 8)) as pool:
        try:
            running = {}
            for submission, result in zip(submissions, marked, strict=True):
                answers = _answers(submission, tasks, result)
                work = [
                    (
                        answer.function,
                        [(x.node, x.cell) for x in answer.statements],
                        cases[task.name],
                    )
                    for task, answer in answers
                ]
                future = pool.submit(run_answers, work, limits, abandon)
                running[future] = result, [task for task, _ in answers]
            bar = tqdm(
                as_completed(running), "Marking", len(running), unit="file"
            )
            for future in bar:
                result, answered = running.pop(future)
                for place, task in enumerate(answered):
                    try:
                        outcome = future.result()[place]
                        _judge(task, cases[task.name], outcome, result)
                    except Exception as error:  # the rest are still marked
                        result.fail(task, UNREADABLE, repr(error))
        finally:
            abandon.set()  # after Ctrl+C, no student's process is left running
    return marked


def _answers(
    submission: Submission, tasks: Sequence[Task], result: Marked
) -> list[tuple[Task, Answer]]:
    """Return the answers that can be run, and give the others a verdict."""
    if submission.fault:
        result.notes.append(f"The file {submission.fault}.")
        return []
    set_in_it = names_in([submission])
    answers = []
    for task in tasks:
        answer = find_answer(submission.cells_for(task.name), task)
        if isinstance(answer, Answer):
            answers.append((task, answer))
        elif answer is None:
            message = NO_ANSWER.format(task.function)
            result.verdicts[task.name] = Verdict("not attempted", message)
        else:
            note = f"has a syntax error in line {answer.lineno} of its cell."
            error = f"{type(answer).__name__}: {answer.msg}"
            line = f"    {(answer.text or '').strip()}"
            result.fail(task, note, error, line, *advice(answer))
    if not answers and not set_in_it & {task.name for task in tasks}:
        others = f" It has {', '.join(sorted(set_in_it))}." * bool(set_in_it)
        result.notes.append(f"The file has none of these exercises.{others}")
    return answers


def _judge(task: Task, cases: list, outcome: Any, result: Marked) -> None:
    if isinstance(outcome, Stopped):
        result.fail(task, f"{outcome.why}.")
    elif isinstance(outcome, Raised):
        note = f"raises {outcome.kind} before its function is called."
        details = (
            describe_error(outcome, []) if outcome.place else [outcome.text]
        )
        result.fail(task, note, *details)
    else:
        attempts, has_body = outcome
        verdict = judge(task.exercise, cases, attempts, has_body)
        result.verdicts[task.name] = verdict
        if verdict.status == "error":
            kind = next(x.error.kind for x in attempts if x.error)
            result.notes.append(f"{task.name} raises {kind}.")
