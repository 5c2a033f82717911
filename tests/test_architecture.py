"""The algorithms are our own, and import nothing that only teaching needs."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest
from public_api import PACKAGE, algorithm_modules

TEACHING_ONLY = ("primer_lib.course", "matplotlib", "ipywidgets", "IPython")
ALLOWED = (*sys.stdlib_module_names, "primer_lib", "numpy")
# What one file may use, and no other.
ALLOWED_ONLY_IN = {
    "primer_lib/neighbors.py": ("scipy.spatial",),
    "primer_lib/svm/primal.py": ("torch",),
    "primer_lib/_training.py": ("tqdm",),
    "primer_lib/_validation.py": ("numpy.random.get_bit_generator",),
}
PLUMBING = (
    "scipy.linalg.LinAlgWarning",
    "sklearn.base",
    "sklearn.config_context",
    "sklearn.exceptions",
    "sklearn.utils",
)
ALLOWED_ONLY_IN["primer_lib/_sklearn.py"] = PLUMBING
# The rest of numpy.random draws from, or seeds, one global generator.
OWN_RANDOM_STATE = (
    "numpy.random.default_rng",
    "numpy.random.Generator",
    "numpy.random.RandomState",
    "numpy.random.SeedSequence",
)
SOURCES = sorted(
    path.relative_to(PACKAGE.parent)
    for path in PACKAGE.rglob("*.py")
    if PACKAGE / "course" not in path.parents
)


def within(name, prefixes):
    return any(f"{name}.".startswith(f"{prefix}.") for prefix in prefixes)


def names_used(source, package):
    """Return the full name of all that is imported, or reached by a dot."""
    nodes = list(ast.walk(ast.parse(source)))
    used, meanings = set(), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                used.add(alias.name)
                root = alias.name.partition(".")[0]
                meaning = alias.name if alias.asname else root
                meanings[alias.asname or root] = meaning
        elif isinstance(node, ast.ImportFrom):
            written = "." * node.level + (node.module or "")
            for alias in node.names:
                name = f"{resolve_name(written, package)}.{alias.name}"
                used.add(name)
                meanings[alias.asname or alias.name] = name
    for node in nodes:
        if isinstance(node, ast.Attribute):
            root, _, rest = ast.unparse(node).partition(".")
            if root in meanings and "(" not in rest:
                used.add(f"{meanings[root]}.{rest}")
    return used


def is_forbidden(name):
    if name.startswith("numpy.random."):
        return not within(name, OWN_RANDOM_STATE)
    if within(name, ("random", *TEACHING_ONLY)):
        return True
    return not within(name, ALLOWED)


def violations(source, package="primer_lib"):
    return sorted(filter(is_forbidden, names_used(source, package)))


@pytest.mark.parametrize("path", SOURCES, ids=str)
def test_only_plumbing_and_general_maths_are_borrowed(path):
    source = (PACKAGE.parent / path).read_text(encoding="utf-8")
    found = violations(source, ".".join(path.parent.parts))
    excused = ALLOWED_ONLY_IN.get(path.as_posix(), ())
    found = [name for name in found if not within(name, excused)]
    # It asks whether scikit-learn is there, and takes its bundled data.
    is_adapter = path.name == "_sklearn.py"
    assert found == ["sklearn", "sklearn.datasets"] * is_adapter


@pytest.mark.parametrize(
    "source",
    [
        "from sklearn.metrics import r2_score",
        "from sklearn import linear_model",
        "import sklearn.base\nsklearn.svm.SVC()",
        "from sklearn.datasets import fetch_openml",
        "from scipy import stats",
        "from scipy.linalg import qr",
        "from sklearn.base import clone",
        "from scipy.spatial.distance import cdist",
        "import matplotlib.pyplot as plt",
        "import ipywidgets",
        "import torch",
        "def read():\n    import pandas",
        "from primer_lib import course",
        "from .course import explore",
        "import numpy as np\nnp.random.seed(0)",
        "from numpy import random as r\nr.shuffle([])",
        "from numpy.random import rand",
        "import random",
    ],
)
def test_the_rules_catch(source):
    assert violations(source)


def test_importing_the_algorithms_loads_nothing_heavy():
    # scikit-learn imports pandas if it can. A None in sys.modules makes that
    # import fail, as it would where pandas is not installed.
    script = (
        "import sys; sys.modules['pandas'] = None; "
        f"import {', '.join(algorithm_modules())}; print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        cwd=PACKAGE.parent,
    )
    assert run.returncode == 0, run.stderr
    loaded = set(run.stdout.split())
    assert "primer_lib.linear_model" in loaded
    assert not loaded & {"torch", *TEACHING_ONLY}


def test_growth_is_a_decision():
    """Raise these only for a new idea, never for another layer."""
    texts = [(PACKAGE.parent / path).read_text("utf8") for path in SOURCES]
    assert len(texts) <= 65
    assert sum(len(text.splitlines()) for text in texts) <= 15_550
