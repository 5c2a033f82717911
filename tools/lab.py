"""Open JupyterLab with the chapters as notebooks: python -m tools.lab."""

import json
import sys
from pathlib import Path

from jupyterlab.labapp import LabApp

VIEWERS = {"markdown": "Jupytext Notebook", "myst": "Jupytext Notebook"}
OVERRIDES = {
    "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": VIEWERS}
}


def main() -> None:
    # A file of our own in overrides.d leaves the reader's settings alone.
    folder = Path(sys.prefix, "share/jupyter/lab/settings/overrides.d")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ml-primer.json").write_text(json.dumps(OVERRIDES), "utf8")
    welcome = "--LabApp.default_url=/lab/tree/book/index.md"
    LabApp.launch_instance([welcome, *sys.argv[1:]])


if __name__ == "__main__":
    main()
