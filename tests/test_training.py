"""`verbose` shows a bar that counts a fit's steps, and changes nothing else."""

import re

import numpy as np
import pytest
from example_estimators import each, named, query_methods
from numpy.testing import assert_array_equal
from sklearn.base import clone

from primer_lib._training import progress, progress_bar

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)
LONG_FITS = named("RandomForest", "Gradient", "MLP", "Perceptron", "Logistic")
X = np.random.default_rng(0).normal(size=(30, 2))
y = (X[:, 0] + X[:, 1] ** 2 > 1).astype(int)


def last_frame(capsys):
    """Return the count, the total and the figures that the bar ended on."""
    out, err = capsys.readouterr()
    assert err == ""
    assert out.endswith("\n")
    frame = out.split("\r")[-1]
    count, total = re.search(r"\| (\d+)/(\d+) \[", frame).groups()
    figures = re.findall(r"(\w+)=([-+.\de]+)", frame)
    return int(count), int(total), {k: float(v) for k, v in figures}


@each(LONG_FITS)
def test_each_level_of_verbose(estimator, capsys):
    expected = query_methods(clone(estimator).fit(X, y))[-1](X)
    for verbose in 0, False, 1, 2, True, np.int64(1), np.True_:
        model = clone(estimator).set_params(verbose=verbose).fit(X, y)
        assert_array_equal(query_methods(model)[-1](X), expected)
        if not verbose:
            assert capsys.readouterr() == ("", "")
        elif hasattr(model, "n_iter_"):
            assert last_frame(capsys)[:2] == (model.n_iter_, model.max_iter)
        else:
            assert last_frame(capsys)[:2] == (5, 5)


@each(named("Gradient", "MLP"))
def test_the_last_loss_stands_beside_the_bar(estimator, capsys):
    model = clone(estimator).set_params(verbose=1).fit(X, 1000 * y)
    curve = getattr(model, "train_score_", None)
    last = (model.loss_curve_ if curve is None else curve)[-1]
    assert last_frame(capsys)[2]["loss"] == pytest.approx(last, rel=5e-3)


@each(named("MLP"))
def test_so_does_the_held_out_loss(estimator, capsys):
    model = clone(estimator).set_params(verbose=1, early_stopping=True)
    last = model.fit(X, 1000 * y).validation_loss_curve_[-1]
    assert last_frame(capsys)[2]["validation"] == pytest.approx(last, rel=5e-3)


def test_progress_yields_every_step_and_counts_them(capsys):
    assert list(progress("abc", True, "letter")) == ["a", "b", "c"]
    assert last_frame(capsys) == (3, 3, {})


def test_a_failure_closes_the_bar_at_its_count(capsys):
    def fail():
        with progress_bar(9, True, "step") as advance:
            advance(loss=0.25)
            raise ValueError("diverged")

    with pytest.raises(ValueError, match="diverged"):
        fail()
    assert last_frame(capsys) == (1, 9, {"loss": 0.25})
