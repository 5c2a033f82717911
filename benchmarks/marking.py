"""Time `primer mark` on a class's notebooks, for each chapter that is given.

A tenth of the class leaves the stubs, and a tenth has an endless loop in one
answer. The others have the printed solutions. The exit status is 1 if the
budget is missed, or if a mark is not the one that its file deserves.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from primer_lib.course._export import Contents, Page, chapter_notebook
from tools.format_chapters import printed_solutions

STUDENTS, BUDGET_SECONDS = 120, 300
ENDLESS = """
def endless(*arguments):
    while True:
        pass

check("{name}", endless)"""


def write_class(page: Page, contents: Contents, folder: Path) -> dict[str, int]:
    """Write the notebooks, and return the total that each deserves."""
    solutions = printed_solutions(page.path)
    blank = chapter_notebook(page, contents, [page], solutions=False)
    totals = {}
    for student in range(STUDENTS):
        notebook = json.loads(blank)
        stubs = [
            cell
            for cell in notebook["cells"]
            if "exercise" in cell["metadata"].get("tags", [])
        ]
        is_blank, is_endless = student % 10 == 0, student % 10 == 1
        for cell, solution in zip(stubs, solutions, strict=True):
            call = "".join(cell["source"]).rpartition("\ncheck(")[2]
            if is_endless and cell is stubs[0]:
                cell["source"] = ENDLESS.format(name=call.split('"')[1])
            elif not is_blank:
                cell["source"] = f"{solution}\n\ncheck({call}"
        name = f"student-{student:03}.ipynb"
        (folder / name).write_text(json.dumps(notebook), "utf8")
        totals[name] = 0 if is_blank else len(stubs) - is_endless
    return totals


def measure(page: Page, contents: Contents, folder: Path) -> bool:
    work, sheet = folder / "work", folder / "marks.csv"
    work.mkdir()
    deserved = write_class(page, contents, work)
    primer = Path(sys.executable).with_name("primer")
    start = time.perf_counter()
    command = [str(primer), "mark", str(work), "--output", str(sheet)]
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        given = {row["file"]: int(row["total"]) for row in csv.DictReader(file)}
    wrong = sum(given[name] != total for name, total in deserved.items())
    print(f"{page.stem:<32}{seconds:>5.0f} s, {wrong} wrong totals", flush=True)
    return seconds <= BUDGET_SECONDS and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="+", type=int)
    contents, results = Contents.installed(), []
    for page in contents.chapters(parser.parse_args().chapters):
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(page, contents, Path(folder)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
