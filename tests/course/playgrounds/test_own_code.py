"""The reader's version of a printed function is the one that runs."""

import re

import numpy as np
import pytest
from chapters import CHAPTERS
from situations import EVERY_MODEL, UNSUPERVISED, picture

from primer_lib import kernels
from primer_lib.course.playgrounds import own_code
from primer_lib.course.playgrounds._own_code import LISTINGS

CASES = [
    *((data, name, {}) for data, name in EVERY_MODEL + UNSUPERVISED),
    ("penguins", "logistic", {}),
    ("overlap", "svm", {"kernel": "linear"}),
    ("overlap", "svm", {"kernel": "poly"}),
    ("overlap", "network", {"activation": "relu"}),
]


def test_each_listing_can_be_opened_and_is_printed_in_a_chapter():
    opened = {picture(d, n, **s)["listing"]["name"] for d, n, s in CASES}
    assert opened == set(LISTINGS)
    text = "".join(page.read_text("utf8") for page in CHAPTERS)
    printed = " ".join(re.findall(r"show_source\(([^()]*)\)", text))
    assert opened <= set(re.findall(r"\w+", printed))


@pytest.mark.parametrize(("data", "name", "settings"), CASES, ids=str)
def test_the_listing_changes_nothing_until_it_is_edited(data, name, settings):
    before = picture(data, name, **settings)
    listing = before["listing"]
    same, edited = (
        picture(data, name, edits={listing["name"]: listing[x]}, **settings)
        for x in ("source", "edited")
    )
    assert same.get("error") is edited.get("error") is None
    if "sweeps" not in listing["note"]:  # which says that it may stop short
        assert same["scores"] == pytest.approx(before["scores"], abs=1e-6)
    assert edited["layers"] != same["layers"]


@pytest.mark.parametrize(
    ("source", "error", "line"),
    [
        ("def gini(counts):\n    print('hi')\n    return 1 / 0", "ZeroDiv", 3),
        ("def gini(counts)\n    pass", "SyntaxError", 1),
        ("def other(counts): ...", "must define gini", None),
        ("def gini(counts):\n    exit()", "SystemExit", 2),
        ("def gini(counts): ...", "Error", None),
    ],
)
def test_a_failure_is_reported_with_its_line(source, error, line):
    drawn = picture("xor", "tree", edits={"gini": source})
    assert error in drawn["error"]
    assert drawn["line"] == line
    assert drawn["printed"] == "hi\n" * ("print" in source)
    assert drawn["layers"] == []


@pytest.mark.parametrize(
    ("body", "found"),
    [("return np.sum(a - b)", "a single number"), ("...", "None")],
)
def test_a_result_of_the_wrong_shape_is_explained(body, found):
    source = f"def minkowski_distance(a, b, p=2):\n    {body}"
    drawn = picture("xor", "neighbours", edits={"minkowski_distance": source})
    assert "given a of shape" in drawn["error"]
    assert f"shape (60,), and it is {found}" in drawn["error"]


def test_the_librarys_code_comes_back_after_a_failure():
    X, original = np.eye(2), kernels.rbf_kernel
    source = "def rbf_kernel(X):\n    raise KeyError"
    with pytest.raises(KeyError), own_code("rbf_kernel", source):
        kernels.rbf_kernel(X)
    assert kernels.rbf_kernel is original


@pytest.mark.parametrize("body", ["return X[0], 0.0", "yield from ()", "..."])
def test_a_perceptron_that_yields_no_step_is_told_so(body):
    source = f"def perceptron_steps(X, *_, **__):\n    {body}"
    drawn = picture("xor", "perceptron", edits={"perceptron_steps": source})
    assert "must yield a PerceptronStep" in drawn["error"]
