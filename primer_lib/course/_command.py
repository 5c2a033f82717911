"""The `primer` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from primer_lib._extras import require_extra


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        _notebooks(options.folder, options.solutions)
    except (ModuleNotFoundError, OSError) as error:
        sys.exit(f"primer: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="primer", description="Take the ML Primer course with you."
    )
    notebooks = parser.add_subparsers(required=True).add_parser(
        "notebooks",
        help="write the chapters as Jupyter notebooks",
        description="Write the chapters as Jupyter notebooks. A file that "
        "exists is never overwritten.",
    )
    notebooks.add_argument(
        "folder", type=Path, metavar="DIR", help="made if it does not exist"
    )
    notebooks.add_argument(
        "--no-solutions",
        dest="solutions",
        action="store_false",
        help="leave out the exercises' solutions, for a hand-out",
    )
    return parser


def _notebooks(folder: Path, solutions: bool) -> None:
    require_extra("notebooks", "Writing notebooks", "jupytext", "yaml")
    # Not at the top, so that --help works with the library alone.
    from primer_lib.course._export import write_notebooks

    written, kept = write_notebooks(folder, solutions)
    for path in kept:
        print(f"Kept {path}, which exists already.")
    print(f"Notebooks in {folder}: {len(written)} written, {len(kept)} kept.")
    if kept and not solutions:
        print("Those that were kept may hold solutions.")
