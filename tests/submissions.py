"""Make the files that students hand in, and read the sheet of marks."""

import csv
import json

from chapters import pasted_solutions, sources

from primer_lib.course._commands import main


def notebook(*cells):
    """Return a notebook's text. A cell is its code, or (code, tags)."""
    pairs = [(x, []) if isinstance(x, str) else x for x in cells]
    listed = [
        {"cell_type": "code", "metadata": {"tags": tags}, "source": code}
        for code, tags in pairs
    ]
    return json.dumps({"cells": listed, "nbformat": 4, "nbformat_minor": 4})


def answered(text, page):
    """Return an exported notebook with the printed solutions typed in."""
    stubs = sources(page, "code", "exercise")
    answers = dict(zip(stubs, pasted_solutions(page), strict=True))
    content = json.loads(text)
    for cell in content["cells"]:
        cell["source"] = answers.get("".join(cell["source"]), cell["source"])
    return json.dumps(content, indent=1, ensure_ascii=False)


def hand_in(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(content.encode() if is_text else content)
    return folder


def rows_of(sheet):
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def mark(folder, files, *options):
    """Mark these files, and return each one's row with its feedback."""
    handed_in, sheet = hand_in(folder / "in", files), folder / "marks.csv"
    main(["mark", str(handed_in), "--output", str(sheet), *map(str, options)])
    rows = rows_of(sheet)
    for name, row in rows.items():
        feedback = folder / "marks-feedback" / f"{name.lstrip(chr(39))}.txt"
        row["feedback"] = feedback.read_text("utf8")
    return rows
