"""A notebook exported by any release runs, and its right answers pass."""

import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

STORED = {
    f"{path.parent.name} {entry.stem}": entry.read_text("utf8")
    for path in sorted(Path(__file__).parent.glob("*/notebooks.zip"))
    for entry in zipfile.Path(path).iterdir()
    if '"cell_type": "code"' in entry.read_text("utf8")
}


@pytest.mark.parametrize("name", STORED)
def test_it_runs_to_the_end(name, tmp_path):
    notebook = nbformat.reads(STORED[name], as_version=4)
    resources = {"metadata": {"path": str(tmp_path)}}
    NotebookClient(notebook, timeout=600, resources=resources).execute()
    # The printed solutions stand in for a reader's right answers.
    for cell in notebook.cells:
        if "solution" in cell.metadata.get("tags", []):
            printed = "".join(output.text for output in cell.outputs)
            assert printed.startswith("Correct"), cell.source
