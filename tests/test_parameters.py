"""Each check admits what it should, and names what it refuses."""

import numpy as np
import pytest

from primer_lib._validation import (
    choice,
    flag,
    integer,
    number,
    random_generator,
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
