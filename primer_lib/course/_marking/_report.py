"""Write the sheet of marks, and a file of feedback for each student."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from primer_lib.course._files import write_whole
from primer_lib.course._marking._batch import Marked

MOST_FEEDBACK = 12_000  # characters, for one answer


class Report:
    """Where the results go. It refuses, at once, to replace earlier ones."""

    def __init__(self, sheet: Path) -> None:
        if sheet.suffix.lower() != ".csv":
            raise ValueError(f"The sheet is CSV, so {sheet} must end in .csv.")
        self.sheet = sheet
        self.feedback = sheet.with_name(f"{sheet.stem}-feedback")
        for path in (self.sheet, self.feedback):
            if path.exists():
                raise FileExistsError(
                    f"{path} exists, and may hold changes of yours. Move it, "
                    "or give another --output."
                )
        sheet.parent.mkdir(parents=True, exist_ok=True)

    def write(
        self, marked: Sequence[Marked], exercises: Sequence[str], seed: int
    ) -> None:
        table = io.StringIO()
        writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["file", *exercises, "total", "notes"])
        for each in marked:
            marks = [int(bool(each.verdicts.get(x))) for x in exercises]
            notes = _as_text(" ".join(each.notes))
            writer.writerow([_as_text(each.name), *marks, sum(marks), notes])
        # The mark at its start tells Excel that it is UTF-8.
        write_whole(self.sheet, _encoded(table.getvalue(), "utf-8-sig"))
        for each in marked:
            path = self.feedback / f"{each.name}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(
                path, _encoded(_feedback(each, exercises, seed), "utf8")
            )


def _as_text(text: str) -> str:
    """Keep a spreadsheet from taking it for a formula, a number or a date."""
    is_doubtful = text.lstrip().startswith(("=", "+", "-", "@"))
    is_doubtful |= text.startswith(("\t", "\r"))
    is_doubtful |= text[:1].isdigit() and not Path(text).suffix[1:].isalpha()
    return f"'{text}" if is_doubtful else text


def _encoded(text: str, encoding: str) -> bytes:
    return text.encode(encoding, errors="backslashreplace")


def _feedback(marked: Marked, exercises: Sequence[str], seed: int) -> str:
    right = sum(map(bool, marked.verdicts.values()))
    parts = [f"{marked.name}\n{right} of {len(exercises)} correct."]
    parts += [note for note in marked.notes if note.startswith("The file")]
    for name in filter(marked.verdicts.__contains__, exercises):
        verdict = marked.verdicts[name]
        heading = f"{name}: {verdict.status}"
        rule = "-" * len(heading)
        parts.append(f"{heading}\n{rule}\n{verdict.message[:MOST_FEEDBACK]}")
    parts.append(f"The random cases were drawn with the seed {seed}.")
    return "\n\n".join(parts) + "\n"
