"""Each check admits what it should, and names what it refuses."""

from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from example_estimators import ESTIMATORS, each
from sklearn.base import clone

from primer_lib import _validation
from primer_lib._validation import (
    checked,
    choice,
    flag,
    in_range,
    integer,
    number,
    random_generator,
)
from primer_lib.ensemble import curvature
from primer_lib.kernel_ridge import KernelRidge
from primer_lib.kernels import rbf_kernel
from primer_lib.losses import BinaryCrossEntropy
from primer_lib.metrics import ranking_probability
from primer_lib.optimizers import (
    SGD,
    Adam,
    Momentum,
    RMSprop,
    numerical_gradient,
)
from primer_lib.svm import (
    SVC,
    classification_problem,
    primal_objective,
    project,
)


def admitted(require, values, *args, **kwargs):
    """Return the values that pass. Each refusal must name its cause."""
    passed, refusals = [], []
    for value in values:
        try:
            require("knob", value, *args, **kwargs)
            passed.append(value)
        except ValueError as error:
            refusals.append((value, str(error)))
    for value, message in refusals:
        assert message.startswith("knob must be")
        assert message.endswith(f"got {value!r}.")
    return passed


def test_integers():
    values = [-1, 0, 1, np.int8(2), 3.0, True, "4", None, np.inf]
    assert admitted(integer, values) == [1, 2]
    assert admitted(integer, values, at_least=0) == [0, 1, 2]


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ("(0, 1)", [0.5]),
        ("[0, 1)", [0, 0.5]),
        ("(0, 1]", [0.5, 1]),
        ("[1, inf)", [1, 2]),
        ("[1, inf]", [1, 2, np.inf]),
        ("(-inf, 0)", [-1]),
    ],
)
def test_a_bracket_includes_its_end(interval, expected):
    values = [-np.inf, -1, 0, np.float32(0.5), 1, np.int64(2), np.inf]
    assert admitted(number, values, interval) == expected


def test_what_is_not_a_number_lies_in_no_interval():
    values = [np.nan, True, "1", None, 1j, [1], np.ones(2)]
    assert admitted(number, values, "[-inf, inf]") == []


def test_choices():
    values = ["l1", "L1", "l", None, 1, ["l1"], np.array(["l1", "l2"])]
    assert admitted(choice, values, {"l1", None}) == ["l1", None]
    with pytest.raises(ValueError, match="one of 'l1', 'l2'"):
        choice("penalty", "l3", ["l1", "l2"])


def test_flags():
    values = [True, np.False_, "False", 0, 1, None]
    assert admitted(flag, values) == [True, False]


@pytest.mark.parametrize(
    "seed", [int, np.int64, np.random.default_rng, np.random.RandomState]
)
def test_the_seed_decides_the_draws(seed):
    first, again, other = (
        random_generator(seed(number)).random() for number in (0, 0, 1)
    )
    assert first == again != other


def test_no_seed_gives_fresh_draws():
    assert random_generator(None).random() != random_generator(None).random()


@pytest.mark.parametrize("seed", [-1, 0.5, "0", True])
def test_an_impossible_seed_is_named(seed):
    with pytest.raises(ValueError, match="random_state"):
        random_generator(seed)


@checked(X="n d", y="n", rate="(0, 1]", steps="1, 2, ...", how=["a", "b"])
def example(X, y, rate=1.0, steps=1, how=None):
    return X, y, rate, steps


def test_checked_hands_on_floats_and_python_numbers():
    X, y, rate, steps = example([[1, 2]], np.uint8([[3]]), 1, np.uint8(4))
    assert (X.dtype, y.dtype, y.shape) == (float, float, (1,))
    assert (type(rate), type(steps)) == (float, int)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [1, 2]}, r"X must have shape \(n, d\); got shape \(2,\)"),
        ({"X": [[1, 2], [3]]}, "rows of X differ in length"),
        ({"X": [[1], [1e101]]}, r"limit is 1e\+100"),
        ({"X": pd.DataFrame({"a": [1, pd.NA], "b": 1})}, "X contains NaN"),
        ({"y": pd.Series([1, None], dtype="Int64")}, "y contains NaN"),
        ({"y": [1, 2, 3]}, "but X has n = 2"),
        ({"rate": 0}, "rate must"),
        ({"steps": 1.0}, "steps must"),
        ({"how": "c"}, "how must"),
    ],
)
def test_checked_names_the_argument_at_fault(change, cause):
    with pytest.raises(ValueError, match=cause):
        example(**{"X": [[1], [2]], "y": [1, 2]} | change)


@each([e for e in ESTIMATORS if not hasattr(e, "cv")])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_fit_scans_its_table_once(estimator):
    rows = np.random.default_rng(0).normal(size=(30, 3))
    with mock.patch.object(_validation, "in_range", wraps=in_range) as scan:
        clone(estimator).fit(rows, np.arange(30) % 2)
    assert [
        call.args[0] for call in scan.mock_calls if call.args[0] != "y"
    ] == ["X"]


@pytest.mark.parametrize("kind", [SVC, KernelRidge])
def test_a_library_kernel_that_the_user_sets_up_is_checked(kind):
    with pytest.raises(ValueError, match="gamma must"):
        kind(kernel=partial(rbf_kernel, gamma=-1)).fit([[0], [1]], [0, 1])


def test_a_library_function_passed_as_a_callback_is_checked():
    with pytest.raises(ValueError, match="positives contains NaN"):
        numerical_gradient(partial(ranking_probability, [np.nan]), [1.0])


def test_small_integers_do_not_wrap_on_their_way_to_the_sigmoid():
    c = curvature(BinaryCrossEntropy(), np.uint8([[1]]))
    assert c == pytest.approx(np.e / (1 + np.e) ** 2)


@pytest.mark.parametrize("kind", [SGD, Momentum, RMSprop, Adam])
def test_a_step_refuses_weights_that_it_cannot_change(kind):
    with pytest.raises(ValueError, match="w is changed in place"):
        kind().step([0.0, 0.0], np.ones(2), 0.1)


def test_the_functions_of_the_dual_refuse_what_would_mislead():
    problem = classification_problem(np.eye(2), [-1, 1], 1)
    with pytest.raises(ValueError, match="b must be a number"):
        primal_objective(problem, np.ones(2), np.zeros((2, 1)))
    with pytest.raises(ValueError, match="C must"):
        project([1, 2], [-1, 1], np.nan)
    with pytest.raises(ValueError, match="y must hold both"):
        project([1, 2], [0, 1], 1)
