"""Write the chapters, or problem sheets, as Jupyter notebooks. A file that
exists is never overwritten."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from primer_lib._extras import require_extra
from primer_lib.course._commands._arguments import add_chapters, add_main_path
from primer_lib.course._files import write_whole
from primer_lib.course._own_exercises import (
    read_exercises,
    say_which_are_not_random,
)

SUMMARY = "write the chapters, or problem sheets, as Jupyter notebooks"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="made if it does not exist"
    )
    add_chapters(parser, "write")
    parser.add_argument(
        "--no-solutions",
        dest="solutions",
        action="store_false",
        help="leave out the exercises' solutions, for a hand-out",
    )
    parser.add_argument(
        "--exercises-only",
        action="store_true",
        help="write each chapter's problem sheet, which has no solutions",
    )
    add_main_path(parser, "write problem sheets")
    parser.add_argument(
        "--exercises",
        type=Path,
        metavar="FILE",
        help="write a sheet of your own exercises, without their solutions. "
        "With --chapters, write their problem sheets too",
    )
    parser.add_argument(
        "--site",
        metavar="ADDRESS",
        help="the published book, from which a notebook installs the package "
        "and to which links lead. By default, html.baseurl of _config.yml",
    )


def run(options: Namespace) -> None:
    parser = ("markdown_it", "mdit_py_plugins", "yaml")
    require_extra("notebooks", "Writing notebooks", *parser)
    notebooks, folder = _notebooks(options), options.folder
    folder.mkdir(parents=True, exist_ok=True)
    kept = [name for name in notebooks if (folder / name).exists()]
    for name, text in notebooks.items():
        if name in kept:
            print(f"Kept {folder / name}, which exists already.")
        else:
            write_whole(folder / name, text)
    written = len(notebooks) - len(kept)
    print(f"Notebooks in {folder}: {written} written, {len(kept)} kept.")
    if kept and not options.solutions:
        print("Those that were kept may hold solutions.")


def _notebooks(options: Namespace) -> dict[str, str]:
    """Return the text of each file that is asked for, by its name."""
    from primer_lib.course import _export

    contents = _export.Contents.installed(options.site)
    pages = [] if options.exercises else list(contents.pages.values())
    if options.chapters:
        pages = contents.chapters(options.chapters)
    as_sheets = (
        options.exercises_only or options.exercises or not options.deeper
    )
    is_for_others = as_sheets or not options.solutions
    if is_for_others and not (contents.site or contents.repository):
        print("Without --site, students must install the package themselves.")
    notebooks = {}
    for page in pages:
        if not as_sheets:
            notebooks[page.notebook_name] = _export.chapter_notebook(
                page, contents, pages, options.solutions
            )
        elif sheet := _export.problem_sheet(page, contents, options.deeper):
            notebooks[f"{page.stem}-exercises.ipynb"] = sheet
        elif options.chapters:
            print(f"Chapter {page.number} sets no exercises.")
    if path := options.exercises:
        exercises = read_exercises(path)
        say_which_are_not_random(exercises)
        sheet = _export.own_sheet(path.stem, exercises, contents)
        notebooks[f"{path.stem}.ipynb"] = sheet
    return notebooks
