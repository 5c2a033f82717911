"""Read the code out of the files that students hand in."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHECK = re.compile(r"""\bcheck\(\s*["'](\w+)["']""")
MOST_MEGABYTES = 100
NOT_WORK = "is neither a notebook (.ipynb) nor a file from Export my work"
# What an archive or an operating system leaves among the files.
LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Submission:
    """One file that was handed in.

    Attributes:
        name: Its path within the folder.
        cells: A notebook's code, without its solutions.
        editors: For work from the site, the code of each exercise.
        functions_in_text: Those that a notebook's text cells define.
        fault: Why it cannot be read, if it cannot.
    """

    name: str
    cells: list[str] = field(default_factory=list)
    editors: dict[str, str] = field(default_factory=dict)
    functions_in_text: frozenset[str] = frozenset()
    fault: str = ""

    def cells_for(self, exercise: str) -> list[str]:
        return (
            [self.editors[exercise]] if exercise in self.editors else self.cells
        )


def names_in(submissions: Iterable[Submission]) -> set[str]:
    """Return the names of the exercises that are set in these files."""
    return {
        name
        for each in submissions
        for name in [*each.editors, *CHECK.findall("\n".join(each.cells))]
    }


def read_submissions(folder: Path) -> list[Submission]:
    """Return every file in a folder, or in the folders within it."""
    if not folder.is_dir():
        hint = " Unpack it first." * (folder.suffix == ".zip")
        raise ValueError(f"{folder} is not a folder.{hint}")
    names = sorted(
        path.relative_to(folder) for path in folder.rglob("*") if path.is_file()
    )
    found = [
        _read(folder / name, name.as_posix())
        for name in names
        if not any(
            part.startswith(".") or part in LITTER for part in name.parts
        )
    ]
    if not found:
        raise ValueError(f"{folder} holds no files to mark.")
    return found


def _read(path: Path, name: str) -> Submission:
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            return Submission(name, fault=f"is larger than {MOST_MEGABYTES} MB")
        return _understood(json.loads(path.read_bytes()), name)
    except OSError as error:
        return Submission(name, fault=f"cannot be opened: {error.strerror}")
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() in {".ipynb", ".json"}:
            return Submission(name, fault=f"is damaged or cut short: {error}")
    except (AttributeError, LookupError, TypeError):
        pass
    if path.suffix.lower() == ".zip":
        return Submission(name, fault="is an archive, which must be unpacked")
    return Submission(name, fault=NOT_WORK)


def _understood(content: Any, name: str) -> Submission:
    if content.get("format") != "ml-primer-work":
        cells = [
            "".join(cell["source"])
            for cell in content["cells"]
            if cell["cell_type"] == "code"
            and "solution" not in cell.get("metadata", {}).get("tags", [])
        ]
        texts = [
            "".join(cell["source"])
            for cell in content["cells"]
            if cell["cell_type"] != "code"
        ]
        own = "\n".join(x for x in texts if not x.startswith("Solution to"))
        in_text = frozenset(re.findall(r"(?m)^ *def (\w+)\(", own))
        return Submission(name, cells=cells, functions_in_text=in_text)
    if content["version"] != 1:
        return Submission(name, fault="comes from a newer edition of the book")
    editors = {
        key.removeprefix("exercise/"): str(work["code"])
        for key, work in content["work"].items()
        if key.startswith("exercise/")
    }
    return Submission(name, editors=editors)
