"""An estimator pickled by any release opens whole, and answers as it did."""

import inspect
import pickle
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

STORED = {
    f"{path.parent.name} {entry.stem}": pickle.loads(entry.read_bytes())
    for path in sorted(Path(__file__).parent.glob("*/estimators.zip"))
    for entry in zipfile.Path(path).iterdir()
}
each_stored = pytest.mark.parametrize("stored", STORED.values(), ids=STORED)
# The pickles hold scikit-learn's Pipeline, which notes a change of version.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def rows(stored, name):
    if stored["columns"] is None:
        return stored[name]
    return pd.DataFrame(stored[name], columns=stored["columns"])


def assert_same(actual, expected):
    if expected.dtype.kind == "f":
        assert_allclose(actual, expected, rtol=1e-9, atol=1e-12)
    else:
        assert_array_equal(actual, expected)


@each_stored
def test_it_answers_as_it_did_even_if_saved_again(stored):
    model = pickle.loads(stored["pickle"])
    for opened in (model, pickle.loads(pickle.dumps(model))):
        for method, expected in stored["outputs"].items():
            actual = getattr(opened, method)(rows(stored, "queries"))
            assert_same(actual, expected)


@each_stored
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:.*out.of.bag")
def test_it_has_all_that_a_new_fit_has(stored):
    model = pickle.loads(stored["pickle"])
    assert type(model).__name__ in repr(model)
    refitted = clone(model).fit(rows(stored, "X"), stored["y"])
    public = [name for name in vars(refitted) if not name.startswith("_")]
    properties = inspect.getmembers(type(model), inspect.isdatadescriptor)
    public += [name for name, _ in properties if not name.startswith("_")]
    lacking = [
        name
        for name in public
        if hasattr(refitted, name) and not hasattr(model, name)
    ]
    assert lacking == []
