"""Each loss: its values, its gradient, and what it refuses."""

import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.base import BaseEstimator, clone
from torch.nn import functional

from primer_lib.losses import (
    AbsoluteError,
    BinaryCrossEntropy,
    CategoricalCrossEntropy,
    Hinge,
    Huber,
    Loss,
    SquaredError,
    SquaredHinge,
    ZeroOne,
)
from primer_lib.optimizers import numerical_gradient

# Values

rng = np.random.default_rng(0)
SCORES = rng.normal(scale=3, size=40)
NUMBERS = rng.normal(scale=3, size=40)
BITS = rng.integers(2, size=40).astype(float)
SIGNS = 2 * BITS - 1
ONE_HOT = np.eye(4)[rng.integers(4, size=10)]


def per_row(function, **options):
    return lambda y, s: function(s, y, reduction="none", **options)


def torch_hinge(y, s):
    return functional.margin_ranking_loss(
        s, torch.zeros_like(s), y, margin=1, reduction="none"
    )


CASES = [
    (SquaredError(), NUMBERS, per_row(functional.mse_loss)),
    (AbsoluteError(), NUMBERS, per_row(functional.l1_loss)),
    (Huber(), NUMBERS, per_row(functional.huber_loss)),
    (Huber(2.5), NUMBERS, per_row(functional.huber_loss, delta=2.5)),
    (
        BinaryCrossEntropy(),
        BITS,
        per_row(functional.binary_cross_entropy_with_logits),
    ),
    (CategoricalCrossEntropy(), ONE_HOT, per_row(functional.cross_entropy)),
    (Hinge(), SIGNS, torch_hinge),
    (SquaredHinge(), SIGNS, lambda y, s: torch_hinge(y, s) ** 2),
]
NAMES = [repr(loss) for loss, _, _ in CASES]


@pytest.mark.parametrize("scale", [1, 1e3])
@pytest.mark.parametrize(("loss", "y", "oracle"), CASES, ids=NAMES)
def test_value_and_gradient_match_pytorch(loss, y, oracle, scale):
    score = scale * SCORES.reshape(y.shape)
    tensor = torch.tensor(score, requires_grad=True)
    expected = oracle(torch.tensor(y), tensor)
    expected.sum().backward()
    assert_allclose(
        loss.value(y, score), expected.detach().numpy(), atol=1e-12, strict=True
    )
    assert_allclose(
        loss.gradient(y, score), tensor.grad.numpy(), atol=1e-12, strict=True
    )


@pytest.mark.parametrize(("loss", "y"), [c[:2] for c in CASES], ids=NAMES)
def test_gradient_matches_finite_differences(loss, y):
    score = SCORES.reshape(y.shape)
    expected = numerical_gradient(lambda s: loss.value(y, s).sum(), score)
    assert_allclose(loss.gradient(y, score), expected, atol=1e-6)


@pytest.mark.parametrize("loss", [c[0] for c in CASES if c[1].ndim == 1])
@given(
    start=st.sampled_from([-1.5, 0, 1, 2]) | st.floats(-50, 50),
    end=st.floats(-50, 50),
)
def test_the_tangent_never_rises_above_the_loss(loss, start, end):
    """Convexity, and a valid slope at the corners, which `start` includes."""
    tangent = loss.value(1, start) + loss.gradient(1, start) * (end - start)
    assert loss.value(1, end) >= tangent - 1e-9


def test_the_slope_at_a_corner_is_zero():
    assert AbsoluteError().gradient(3, 3) == 0
    assert_array_equal(Hinge().gradient([1, -1], [1, -1]), [0, 0])


def test_zero_one_counts_wrong_signs_and_undecided_scores():
    y, score = [1, 1, 1, -1, -1, -1], [1e-300, 0, -2, -1e-300, 0, 2]
    assert_array_equal(ZeroOne().value(y, score), [0, 1, 1, 0, 1, 1])


@given(y=st.sampled_from([-1, 1]), score=st.floats(-1e6, 1e6))
def test_every_surrogate_bounds_the_zero_one_loss(y, score):
    mistakes = ZeroOne().value(y, score)
    assert Hinge().value(y, score) >= mistakes
    assert SquaredHinge().value(y, score) >= mistakes
    assert BinaryCrossEntropy().value(y > 0, score) / np.log(2) >= mistakes


@pytest.mark.parametrize(
    ("loss", "y", "best"),
    [
        (SquaredError(), [1, 2, 3, 7, 37], 10),
        (AbsoluteError(), [1, 2, 3, 7, 37], 3),
        (Huber(3), [1, 2, 3, 7, 37], 4),
        (BinaryCrossEntropy(), [1, 1, 1, 0], logit(0.75)),
        (Hinge(), [1, 1, 1, -1], 1),
        (SquaredHinge(), [1, 1, 1, -1], 0.5),
    ],
)
def test_the_best_constant_score(loss, y, best):
    found = minimize_scalar(lambda c: loss.value(y, c).mean())
    assert found.x == pytest.approx(best, abs=1e-5)


def test_two_categories_reduce_to_binary_cross_entropy():
    Y = np.column_stack([1 - BITS, BITS])
    S = np.column_stack([NUMBERS, NUMBERS + SCORES])
    assert_allclose(
        CategoricalCrossEntropy().value(Y, S),
        BinaryCrossEntropy().value(BITS, SCORES),
    )


def test_cross_entropies_do_not_overflow():
    y, score = [0, 1, 0, 1], [1e6, 1e6, -1e6, -1e6]
    assert_array_equal(BinaryCrossEntropy().value(y, score), [1e6, 0, 0, 1e6])
    assert_array_equal(BinaryCrossEntropy().gradient(y, score), [1, 0, 0, -1])
    loss, S = CategoricalCrossEntropy(), [[1e6, -1e6], [1e6, -1e6]]
    assert_array_equal(loss.value(np.eye(2), S), [0, 2e6])
    assert_array_equal(loss.gradient(np.eye(2), S), [[0, 0], [1, -1]])


def test_a_tiny_binary_cross_entropy_is_not_rounded_to_zero():
    values = BinaryCrossEntropy().value([1, 0], [50, -50])
    assert_allclose(values, np.exp([-50, -50]))


def test_huber_never_squares_a_huge_residual():
    assert Huber(2).value(1e200, 0) == pytest.approx(2e200)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_huber_is_unchanged_when_delta_is_in_the_new_units(unit):
    rescaled = Huber(unit).value(unit * NUMBERS, unit * SCORES)
    assert_allclose(rescaled / unit**2, Huber(1).value(NUMBERS, SCORES))


# Inputs

LABELS = {
    SquaredError(): [1, 4, 7],
    AbsoluteError(): [1, 4, 7],
    Huber(2): [1, 4, 7],
    BinaryCrossEntropy(): [1, 0, 1],
    Hinge(): [1, -1, 1],
    SquaredHinge(): [1, -1, 1],
    ZeroOne(): [1, -1, 1],
}
LOSSES = [*LABELS, CategoricalCrossEntropy()]
SCORE = np.array([0.5, 2.0, -3.0])

every_method = pytest.mark.parametrize(
    ("method", "y"),
    [
        pytest.param(
            getattr(loss, name), np.array(y, float), id=f"{loss}.{name}"
        )
        for loss, y in LABELS.items()
        for name in ("value", "gradient")
        if hasattr(loss, name)
    ],
)


@every_method
def test_a_column_never_broadcasts_against_a_flat_array(method, y):
    flat = method(y, SCORE)
    assert_array_equal(method(y[:, None], SCORE), flat, strict=True)
    assert_array_equal(method(y, SCORE[:, None]), flat[:, None], strict=True)


@every_method
def test_a_single_number_stands_for_every_row(method, y):
    assert_array_equal(method(y, 0.5), method(y, [0.5] * 3), strict=True)
    assert_array_equal(method(1, SCORE), method([1] * 3, SCORE), strict=True)


@every_method
def test_the_callers_arrays_are_not_written_to(method, y):
    y, score = y.copy(), SCORE.copy()
    y.flags.writeable = score.flags.writeable = False
    assert not np.shares_memory(method(y, score), score)


@every_method
def test_bad_input_is_refused_by_name(method, y):
    for targets, score, cause in [
        (y, [0.0], "unequal lengths: 3 and 1"),
        (y, np.zeros((3, 3)), "score must hold one value per row"),
        (y[None, :], SCORE, "y must hold one value per row"),
        (y, [0, np.nan, 0], "score contains NaN"),
        (y, [0, np.inf, 0], "infinity.*learning rate"),
        ([1, np.nan, 1], SCORE, "y contains NaN|y holds nan"),
        ([1, np.inf, 1], SCORE, "y contains NaN or infinity|y holds inf"),
        (["no", "yes", "no"], SCORE, "y must hold numbers"),
        ([], [], "empty"),
    ]:
        with pytest.raises(ValueError, match=cause):
            method(targets, score)


def test_small_integers_do_not_wrap():
    y, score = np.uint8([10, 200]), np.uint8([40, 100])
    assert SquaredError().value(y, score).mean() == 5450
    assert AbsoluteError().value(y, score).mean() == 65
    assert_array_equal(Huber(np.uint8(50)).gradient(y, score), [30, -50])
    assert Hinge().value(np.int8([-1]), np.int8([127])) == 128


@pytest.mark.parametrize("loss", [Hinge(), SquaredHinge(), ZeroOne()])
@pytest.mark.parametrize("y", [[1, 0], [True, False], [3, 8], [1, 0.5]])
def test_margin_losses_refuse_other_labels(loss, y):
    with pytest.raises(ValueError, match=r"needs labels -1 and \+1"):
        loss.value(y, [0.2, 0.7])


@pytest.mark.parametrize("method", ["value", "gradient"])
@pytest.mark.parametrize("y", [[1, -1], [3, 8], [1, 0.5]])
def test_binary_cross_entropy_refuses_other_labels(method, y):
    with pytest.raises(ValueError, match="needs labels 0 and 1"):
        getattr(BinaryCrossEntropy(), method)(y, [0.2, 0.7])


@pytest.mark.parametrize("method", ["value", "gradient"])
@pytest.mark.parametrize(
    ("Y", "score", "cause"),
    [
        ([0, 1], np.eye(2), r"shape \(n, K\)"),
        ([[0], [1]], np.eye(2), r"shape \(n, K\)"),
        ([0, 1], [0.2, 0.7], r"shape \(n, K\)"),
        ([[1, 1], [0, 0]], np.eye(2), "must be one-hot"),
        ([[2, -1], [0, 1]], np.eye(2), "must be one-hot"),
        ([[0.5, 0.5], [0, 1]], np.eye(2), "must be one-hot"),
        ([[np.nan, 0], [0, 1]], np.eye(2), "must be one-hot"),
        (np.eye(2), [[np.nan, 0], [0, 1]], "score contains NaN"),
    ],
)
def test_categorical_cross_entropy_refuses_bad_input(method, Y, score, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(CategoricalCrossEntropy(), method)(Y, score)


@pytest.mark.parametrize("delta", [0, -1, np.nan, np.inf, "1", None, True])
def test_huber_refuses_an_impossible_delta(delta):
    with pytest.raises(ValueError, match="delta must be a number"):
        Huber(delta)


class Model(BaseEstimator):
    def __init__(self, loss=None):
        self.loss = loss


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_a_loss_serves_as_an_estimators_parameter(loss):
    assert clone(Model(loss)).loss == loss
    assert pickle.loads(pickle.dumps(loss)) == loss
    assert LOSSES.count(loss) == 1
    with pytest.raises(FrozenInstanceError):
        loss.delta = 3


def test_huber_prints_and_compares_by_delta():
    assert repr(Model(Huber(2))) == "Model(loss=Huber(delta=2.0))"
    assert Huber(2) == Huber(2.0) != Huber(3)


def test_all_but_the_zero_one_loss_can_be_given_to_a_solver():
    assert [x for x in LOSSES if not isinstance(x, Loss)] == [ZeroOne()]
