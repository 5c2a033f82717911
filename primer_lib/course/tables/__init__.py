"""Read a table, set it out for learning, draw it, and answer a new one."""

# ruff: noqa: E402
from primer_lib.course import _require_notebooks

_require_notebooks(__name__)

from primer_lib.course.tables._drawing import (
    draw_columns,
    draw_histogram,
    short_label,
)
from primer_lib.course.tables._files import read_table, write_answers
from primer_lib.course.tables._layout import Layout
from primer_lib.course.tables._problem import Problem, pose_problem

__all__ = [
    "Layout",
    "Problem",
    "draw_columns",
    "draw_histogram",
    "pose_problem",
    "read_table",
    "short_label",
    "write_answers",
]
