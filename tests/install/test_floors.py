"""The library works on the oldest versions that we allow, with PyTorch too.

test_hosted.py runs the chapters on them, without it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from chapters import CHAPTERS

ROOT = Path(__file__).parents[2]
# Hosted notebooks have these at their floors. The rest stay as pinned.
PACKAGES = {
    "numpy": "numpy",
    "scikit-learn": "sklearn",
    "ipywidgets": "ipywidgets",
    "anywidget": "anywidget",
}
PROJECT = (ROOT / "pyproject.toml").read_text("utf8")
FLOORS = {
    package: re.search(rf'"{package}>=([\d.]+)"', PROJECT)[1]
    for package in PACKAGES
}
# The site is built with the pinned versions alone, and the rest is slow.
LEFT_OUT = ["site", "book", "course", "released/test_notebooks.py"]
WITH_TORCH = [x for x in CHAPTERS if "import torch" in x.read_text("utf8")]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Return a way to run Python with the old versions first on its path."""
    folder = tmp_path_factory.mktemp("floors")
    wanted = [f"{package}=={floor}.*" for package, floor in FLOORS.items()]
    install = ["pip", "install", "--no-deps", "--target", folder, *wanted]
    # ipywidgets 7 needs one package that 8 does not.
    subprocess.run(
        [sys.executable, "-m", *install, "ipython_genutils"], check=True
    )
    settings = {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"}

    def run(*arguments):
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=ROOT,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf8",
        )
        assert result.returncode == 0, result.stdout
        return result.stdout

    return run


@pytest.mark.parametrize("package", PACKAGES)
def test_the_old_version_is_the_one_in_use(python, package):
    script = f"import {PACKAGES[package]} as m; print(m.__version__)"
    assert python("-c", script).startswith(f"{FLOORS[package]}.")


@pytest.mark.parametrize(
    "selection",
    [
        ["tests", *(f"--ignore=tests/{part}" for part in LEFT_OUT)],
        ["tests/course/test_explore.py", *WITH_TORCH],
    ],
    ids=["library", "chapters"],
)
def test_all_passes(python, selection):
    workers = ["-n", "auto", "--maxprocesses", "8", "--dist", "loadfile"]
    python("-m", "pytest", "-q", "--tb=short", *workers, *selection)
