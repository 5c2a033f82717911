"""What Python does for an editor in a page, here run in CPython."""

import json
import shutil
import subprocess

import pytest

from primer_lib.course._page import answer
from primer_lib.course._scripts import joined
from primer_lib.course._stubs import numpy_imports, read_stub

BY_HAND = """def fit_line(x, y):
    p = x - np.mean(x)
    w = p @ y / (p @ p)
    return w, np.mean(y) - w * np.mean(x)
"""


def checked(code, scope=""):
    given = {"name": "fit_line", "function": "fit_line", "scope": scope}
    request = {"task": "check", "arguments": given | {"code": code}}
    return json.loads(answer(json.dumps(request)))


def test_a_cell_pasted_from_a_notebook_is_marked_once():
    result = checked(
        f'print(pi)\n{BY_HAND}\ncheck("fit_line", fit_line)',
        "from math import pi",
    )
    assert result["status"] == "correct"
    assert result["printed"] == "3.141592653589793\n"


@pytest.mark.parametrize(
    ("code", "message", "line"),
    [
        ("x = 1\ndef fit_line(x, y)\n    pass", "SyntaxError", 2),
        ("def fit_line(x, y):\n\n    return z", "NameError", 3),
        ("def fit(x, y): ...", "must define fit_line", None),
        ("import absent", "A page has NumPy", 1),
        ("def fit_line(x, y):\n    return x ^ 2", "a power is written **", 2),
        ("def fit_line(x, y):\n    return x - x.mean", "needs brackets", 2),
        ("def fit_line(x, y):\n    return x or y", "np.where", 2),
        ("def fit_line(x, y):\n    return input()", "Nobody can answer", 2),
        ("if 1:\n    x = 1\n\tx = 2", "four spaces", 3),
        ("x = −1", "Pasted text", 1),
        ("\nexit()", "SystemExit", 2),
    ],
)
def test_an_error_has_its_line(code, message, line):
    result = checked(code)
    assert (result["status"], result["line"]) == ("error", line)
    assert message in result["message"]


def test_one_check_leaves_nothing_for_the_next():
    assert checked(BY_HAND)["status"] == "correct"
    assert checked("")["status"] == "error"


def test_a_flood_is_cut_short():
    result = checked("print('x' * 10**7)\nraise ValueError('y' * 10**7)")
    assert result["printed"].endswith("(cut short)")
    assert len(json.dumps(result)) < 10_000


def test_a_stub_is_split_from_its_check():
    cell = 'def f():\n    ...\n\n\ncheck("name", f)'
    assert read_stub(cell) == ("def f():\n    ...", "name", "f")
    with pytest.raises(ValueError, match="must end in check"):
        read_stub(f"{cell}\nprint(1)")


def test_only_what_a_page_has_is_imported():
    cell = """
import math, torch
import numpy as np
from primer_lib.course import check
from primer_lib.svm import SVC, primal
from scipy.linalg import qr
"""
    assert numpy_imports(cell).splitlines() == [
        "import math",
        "import numpy as np",
        "from primer_lib.svm import SVC",
    ]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_joined_modules_run_once_each_and_keep_their_names_apart(tmp_path):
    modules = {
        "count": "let n = 0;\nexport const next = () => ++n;\n",
        "first": 'import { next } from "./count.js";\nconst n = next();\n'
        "export function first() { return n; }\n",
        "main": 'import { first } from "./first.js";\n'
        'import {\n  next,\n} from "./count.js";\n'
        "export const both = [first(), next()];\n",
    }
    for name, source in modules.items():
        (tmp_path / f"{name}.js").write_text(source)
    script = f"console.log(`${{{joined(tmp_path / 'main.js')}.both}}`)"
    assert subprocess.check_output(["node", "-e", script]) == b"1,2\n"


def test_a_form_that_cannot_be_joined_is_named(tmp_path):
    (tmp_path / "main.js").write_text("export default 1;\n")
    with pytest.raises(ValueError, match=r"main\.js: export default"):
        joined(tmp_path / "main.js")
