"""Mark a folder of notebooks, and of work exported from the site, on fresh
random cases. Marking RUNS THE STUDENTS' CODE with your own rights, and is no
sandbox: use an account or a machine that holds nothing to read or to spoil."""

import secrets
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from primer_lib._extras import require_extra
from primer_lib.course._commands._arguments import (
    add_chapters,
    add_main_path,
    positive,
    whole,
)
from primer_lib.course._exercise import all_exercises
from primer_lib.course._own_exercises import (
    read_exercises,
    say_which_are_not_random,
)

SUMMARY = "mark a folder of submitted work. This runs the students' code"
NEEDED = ("cloudpickle", "IPython", "mdit_py_plugins", "psutil", "yaml")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="the submissions, which may be in folders of their own",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("marks.csv"),
        metavar="FILE",
        help="the sheet to write. The feedback goes into a folder beside it, "
        "and neither may exist yet (default: %(default)s)",
    )
    add_chapters(parser, "mark")
    add_main_path(parser, "mark")
    parser.add_argument(
        "--exercises",
        type=Path,
        metavar="FILE",
        help="mark your own exercises too",
    )
    parser.add_argument(
        "--seconds",
        type=positive,
        default=10,
        help="the time for an answer, on all its cases (default: %(default)s)",
    )
    parser.add_argument(
        "--megabytes",
        type=positive,
        default=2000,
        help="the memory for each submission (default: %(default)s)",
    )
    parser.add_argument(
        "--jobs",
        type=whole,
        default=0,
        help="how many to mark at once (default: one for each core, up to 8)",
    )
    parser.add_argument(
        "--seed", type=whole, help="draw the cases of an earlier run again"
    )


def run(options: Namespace) -> None:
    require_extra("light", "Marking", *NEEDED)
    from primer_lib.course import _marking

    report = _marking.Report(options.output)
    own = read_exercises(options.exercises) if options.exercises else []
    submissions = _marking.read_submissions(options.folder)
    tasks = _marking.choose_tasks(
        submissions, options.chapters, own, options.deeper
    )
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    limits = _marking.Limits(options.seconds, options.megabytes)

    print("This runs the students' code, and is no sandbox.", file=sys.stderr)
    say_which_are_not_random(own)
    marked = _marking.mark_all(submissions, tasks, seed, limits, options.jobs)
    report.write(marked, [task.name for task in tasks], seed)
    set_in = {each.name: _marking.names_in([each]) for each in submissions}
    for name in sorted(set().union(*set_in.values()) - {x.name for x in tasks}):
        files = [file for file, names in set_in.items() if name in names]
        others = f" and {len(files) - 1} more" * (len(files) > 1)
        advice = " If it is yours, give its file with --exercises."
        advice *= name not in all_exercises()
        print(f"Not marked: {name}, in {files[0]}{others}.{advice}")
    for each in marked:
        for note in each.notes:
            print(f"{each.name}: {note}")
    print(
        f"Marked {len(marked)} files on {len(tasks)} exercises, with --seed "
        f"{seed}.\nThe marks are in {report.sheet}, and the feedback is in "
        f"{report.feedback}."
    )
