"""Mark a class's work.

A student's process only runs that student's functions, and reports what they
returned. The verdicts are reached in the teacher's process, so nothing that a
notebook redefines can change them.
"""

from primer_lib.course._marking._batch import mark_all
from primer_lib.course._marking._processes import Limits
from primer_lib.course._marking._report import Report
from primer_lib.course._marking._submissions import names_in, read_submissions
from primer_lib.course._marking._tasks import choose_tasks

__all__ = [
    "Limits",
    "Report",
    "choose_tasks",
    "mark_all",
    "names_in",
    "read_submissions",
]
