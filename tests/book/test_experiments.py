"""A reader changes a setting, answers an exercise wrongly, and runs all."""

from pathlib import Path

import jupytext
import pytest
from nbclient import NotebookClient

from primer_lib.course._claims import NOTE

CHAPTER = Path(__file__).parents[2] / "book/first-models/gradient-descent.md"


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    text = CHAPTER.read_text("utf8")
    assert "eta=0.05" in text
    text = text.replace("eta=0.05", "eta=0.01", 1)
    text = text.replace('"""\n    ...\n', '"""\n    return -1.0\n', 1)
    notebook = jupytext.reads(text, fmt="md:myst")
    resources = {"metadata": {"path": str(tmp_path_factory.mktemp("reader"))}}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PRIMER_STRICT", raising=False)
        NotebookClient(notebook, timeout=600, resources=resources).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(cells):
    return [out.get("text", "") for cell in cells for out in cell.outputs]


def test_every_cell_runs_and_a_note_says_why_the_text_differs(cells):
    assert cells[-1].execution_count == len(cells)
    assert NOTE + "\n" in printed(cells)


def test_no_solution_marks_an_answer_that_is_wrong_or_untouched(cells):
    text = "".join(printed(cells))
    assert "Not yet" in text
    assert "Not attempted" in text
    assert "Correct" not in text
