"""A notebook's first cell installs the package only if, and as, it should."""

import importlib.util
import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from primer_lib.course import has_torch
from primer_lib.course._export import Contents, chapter_notebook

WHEEL = f"ml_primer-{version('ml-primer')}-py3-none-any.whl"


@pytest.fixture
def run_first_cell(monkeypatch):
    """Return the commands that it runs where these packages are missing."""
    commands, find_spec = [], importlib.util.find_spec

    def run(chapter, missing, site="", repository="", error=""):
        def pip(command, **_):
            commands.append(command[1:])
            return subprocess.CompletedProcess(command, len(error), "", error)

        def found(name):
            is_installed = commands and name == "primer_lib"
            return (
                (is_installed or name not in missing) and find_spec(name)
            ) or None

        contents = Contents.installed()
        contents.site, contents.repository = site, repository
        (page,) = contents.chapters([chapter])
        cells = json.loads(chapter_notebook(page, contents, [page]))["cells"]
        monkeypatch.setattr(subprocess, "run", pip)
        monkeypatch.setattr(importlib.util, "find_spec", found)
        exec("".join(cells[0]["source"]), {})
        return commands

    return run


def test_it_does_nothing_where_the_package_is_there(run_first_cell, capsys):
    assert run_first_cell(1, ["torch"], site="https://a.org/ml") == []
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("site", "address"),
    [
        ("https://a.org/ml", f"https://a.org/ml/_package/{WHEEL}"),
        ("", "git+https://github.com/a/b"),
    ],
)
def test_it_installs_by_address(site, address, run_first_cell):
    (command,) = run_first_cell(
        1, ["primer_lib"], site, "https://github.com/a/b"
    )
    assert command[:3] == ["-m", "pip", "install"]
    assert command[-1] == f"ml-primer[light] @ {address}"


def test_it_stops_with_the_reason_if_that_fails(run_first_cell):
    with pytest.raises(RuntimeError, match=r"failed\.\nHTTP error 404"):
        run_first_cell(1, ["primer_lib"], "https://a.org", "", "HTTP error 404")


def test_with_no_address_it_only_says_what_to_do(run_first_cell, capsys):
    assert run_first_cell(1, ["primer_lib"]) == []
    assert f'%pip install "./{WHEEL}[light]"' in capsys.readouterr().out


@pytest.mark.parametrize("site", ["", "https://a.org"])
def test_chapter_18_says_at_once_that_it_needs_torch(site, run_first_cell):
    with pytest.raises(ModuleNotFoundError, match="%pip install torch"):
        run_first_cell(18, ["torch"], site)


def test_a_cell_that_needs_torch_says_what_it_skips(monkeypatch, capsys):
    assert has_torch(skipping="the comparison")
    assert capsys.readouterr().out == ""
    monkeypatch.setitem(sys.modules, "torch", None)
    assert not has_torch(skipping="the comparison")
    assert "the comparison" in capsys.readouterr().out
