"""Run a class's answers side by side, and judge what they did."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

from tqdm import tqdm

from primer_lib.course._advice import advice
from primer_lib.course._attempts import Raised
from primer_lib.course._checking import Verdict, cases_of, judge, mark
from primer_lib.course._feedback import describe_error
from primer_lib.course._marking._answers import Answer, find_answers, lookalikes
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
                running[future] = result, answers
            bar = tqdm(
                as_completed(running), "Marking", len(running), unit="file"
            )
            for future in bar:
                _keep_the_best(*running.pop(future), future, cases)
        finally:
            abandon.set()  # after Ctrl+C, no student's process is left running
    for submission, result in zip(submissions, marked, strict=True):
        for task in tasks:
            if not result.verdicts.get(task.name):
                result.notes += _unmarked_work(submission, task)
    return marked


def _keep_the_best(
    result: Marked,
    answers: list[tuple[Task, Answer]],
    outcomes: Future,
    cases: dict[str, list],
) -> None:
    """Give each exercise the verdict on a right answer, or on its first."""
    best: dict[str, Marked] = {}
    for place, (task, answer) in enumerate(answers):
        tried = Marked(result.name)
        try:
            _judge(task, cases[task.name], outcomes.result()[place], tried)
        except Exception as error:  # the rest are still marked
            tried.fail(task, UNREADABLE, repr(error))
        verdict = tried.verdicts[task.name]
        if answer.function != task.function:
            message = f"We marked {answer.function}.\n{verdict.message}"
            tried.verdicts[task.name] = replace(verdict, message=message)
        if verdict or task.name not in best:
            best[task.name] = tried
    for tried in best.values():
        result.verdicts |= tried.verdicts
        result.notes += tried.notes


def _unmarked_work(submission: Submission, task: Task) -> list[str]:
    """Point a teacher to what may be an answer, though `check` never saw it."""
    cells = submission.cells_for(task.name)
    found = find_answers(cells, task)
    marked = [x.function for x in found] if isinstance(found, list) else []
    places = [f"in {x}" for x in lookalikes(cells, task) if x not in marked]
    if task.function in submission.functions_in_text:
        places.append("in a text cell")
    return [
        f"The file may have {task.name} {place}, which was not marked."
        for place in places
    ]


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
        found = find_answers(submission.cells_for(task.name), task)
        if isinstance(found, SyntaxError):
            note = f"has a syntax error in line {found.lineno} of its cell."
            error = f"{type(found).__name__}: {found.msg}"
            line = f"    {(found.text or '').strip()}"
            result.fail(task, note, error, line, *advice(found))
        elif found:
            answers += [(task, answer) for answer in found]
        else:
            message = NO_ANSWER.format(task.function)
            result.verdicts[task.name] = Verdict("not attempted", message)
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
