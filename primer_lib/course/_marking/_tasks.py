"""Decide which exercises are marked, and say how each was set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from primer_lib._extras import require_extra
from primer_lib.course._exercise import Exercise, all_exercises, find_exercise
from primer_lib.course._export import Contents, Page
from primer_lib.course._export._myst import tags_of
from primer_lib.course._export._sheet import is_deeper
from primer_lib.course._marking._submissions import CHECK, Submission, names_in
from primer_lib.course._own_exercises import stub_of
from primer_lib.course._stubs import read_stub


@dataclass(frozen=True)
class Task:
    """An exercise as the students got it.

    Attributes:
        function: The name that an answer defines.
        stub: The code that they started from.
        imports: What stood above it.
        chapters_names: The functions that its chapter defines.
    """

    exercise: Exercise
    function: str
    stub: str
    imports: str = "import numpy as np"
    chapters_names: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.exercise.name


def choose_tasks(
    submissions: Sequence[Submission],
    chapters: Sequence[int] | None,
    own: Sequence[Exercise],
    deeper: bool,
) -> list[Task]:
    """Return the exercises of the chapters, and then the teacher's own.

    With no chapters given, they are those that any of the files has.
    """
    contents = Contents.installed()
    if chapters:
        pages = contents.chapters(chapters)
    else:
        names = names_in(submissions)
        unknown = names - {*all_exercises(), *(x.name for x in own)}
        pages = [
            page
            for page in contents.pages.values()
            if names & {*CHECK.findall(page.path.read_text("utf8"))}
        ]
        if not pages and not own:
            found = f" They name {', '.join(sorted(unknown))}." * bool(unknown)
            raise ValueError(
                f"None of the files has an exercise of the book.{found} For "
                "exercises of your own, give their file with --exercises."
            )
    tasks = [task for page in pages for task in _tasks_of(page, deeper)]
    tasks += [
        Task(exercise, exercise.name, stub_of(exercise)) for exercise in own
    ]
    if not tasks:
        raise ValueError("Those chapters have no coding exercises.")
    return tasks


def _tasks_of(page: Page, deeper: bool) -> list[Task]:
    tasks = []
    names = frozenset(re.findall(r"\bdef (\w+)", page.path.read_text("utf8")))
    for cell in page.code_cells:
        if is_deeper(cell) and not deeper:
            continue
        if "needs-torch" in tags_of(cell):
            # Or every answer would fail, through no fault of the student's.
            require_extra("torch", f"Marking chapter {page.number}", "torch")
        if "exercise" in tags_of(cell):
            stub = read_stub(cell.meta["text"])
            imports = f"import numpy as np\n{page.code_cells[0].meta['text']}"
            exercise = find_exercise(stub.name)
            task = Task(exercise, stub.function, stub.code, imports, names)
            tasks.append(task)
    return tasks
