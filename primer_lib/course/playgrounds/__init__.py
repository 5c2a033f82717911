"""Figures whose points the reader moves, while the library refits.

`primer_lib.course.playground` shows one. The names here are those that a
playground's "Show the Python" uses.
"""

from primer_lib.course.playgrounds._data import held_out
from primer_lib.course.playgrounds._own_code import own_code

__all__ = ["held_out", "own_code"]
