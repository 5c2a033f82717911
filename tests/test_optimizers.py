"""The update rules, schedules, batches, L-BFGS and numerical gradients."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.optimizers import (
    SGD,
    Adam,
    ConstantRate,
    HalveOnPlateau,
    InverseTimeDecay,
    Momentum,
    Optimizer,
    RMSprop,
    lbfgs_steps,
    minibatches,
    numerical_gradient,
)

# Update rules

# Columns of very different sizes, so that a misplaced epsilon shows.
GRADIENTS = np.random.default_rng(0).normal(size=(40, 4)) * [1e3, 1, 1e-8, 0]


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (SGD(), torch.optim.SGD, {}),
        (Momentum(), torch.optim.SGD, {"momentum": 0.9}),
        (Momentum(0.3), torch.optim.SGD, {"momentum": 0.3}),
        (RMSprop(), torch.optim.RMSprop, {"alpha": 0.9}),
        (RMSprop(0.99, 0.1), torch.optim.RMSprop, {"eps": 0.1}),
        (Adam(), torch.optim.Adam, {}),
        (Adam(0.5, 0.7, 1), torch.optim.Adam, {"betas": (0.5, 0.7), "eps": 1}),
    ],
)
def test_every_step_matches_pytorch_as_the_rate_changes(ours, theirs, options):
    w = np.ones(4)
    tensor = torch.ones(4, dtype=torch.float64)
    reference = theirs([tensor], **options)
    for t, g in enumerate(GRADIENTS, start=1):
        reference.param_groups[0]["lr"] = 0.1 / t
        tensor.grad = torch.tensor(g)
        reference.step()
        ours.step(w, g, 0.1 / t)
        assert_allclose(w, tensor.numpy(), rtol=1e-12)


@pytest.mark.parametrize("kind", [SGD, Momentum, RMSprop, Adam])
def test_reset_forgets_a_run_and_the_gradient_buffer_may_be_reused(kind):
    used, new = kind(), kind()
    assert isinstance(used, Optimizer)
    used.step(np.ones(7), np.ones(7), 0.1)
    used.reset()
    w_used, w_new, buffer = np.ones(4), np.ones(4), np.empty(4)
    for g in GRADIENTS:
        buffer[:] = g
        used.step(w_used, buffer, 0.1)
        assert_array_equal(buffer, g)
        new.step(w_new, g, 0.1)
    assert_array_equal(w_used, w_new)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Momentum, "beta", 1),
        (RMSprop, "beta", -0.1),
        (RMSprop, "epsilon", 0),
        (Adam, "beta_1", 1),
        (Adam, "beta_2", np.nan),
        (Adam, "epsilon", "1e-8"),
    ],
)
def test_impossible_parameter_is_named(kind, name, value):
    with pytest.raises(ValueError, match=name):
        kind(**{name: value})


# Schedules


def factors(schedule, losses):
    return [schedule.factor(epoch, loss) for epoch, loss in enumerate(losses)]


def test_constant_rate_ignores_the_loss():
    assert factors(ConstantRate(), [1, 5, 5]) == [1, 1, 1]


def test_inverse_time_halves_after_tau_epochs():
    found = factors(InverseTimeDecay(tau=2), [1] * 5)
    assert found == pytest.approx([1, 2 / 3, 1 / 2, 2 / 5, 1 / 3])


def test_plateau_halves_at_the_end_of_ever_longer_stretches():
    found = factors(HalveOnPlateau(patience=2), [1] * 14)
    assert found == [1] * 3 + [1 / 2] * 4 + [1 / 4] * 6 + [1 / 8]


def test_plateau_waits_while_a_noisy_loss_falls():
    assert set(factors(HalveOnPlateau(2), [8, 12, 7, 11, 6, 10])) == {1}


def test_plateau_starts_afresh_at_epoch_zero():
    schedule = HalveOnPlateau(patience=2)
    first = factors(schedule, [1] * 9)
    assert factors(schedule, [1] * 9) == first


def test_impossible_parameters_are_named():
    with pytest.raises(ValueError, match="tau"):
        InverseTimeDecay(0)
    with pytest.raises(ValueError, match="patience"):
        HalveOnPlateau(2.5)


# Batches


@given(st.integers(1, 60), st.integers(1, 70))
def test_an_epoch_uses_every_row_once(n, size):
    *full, last = minibatches(n, size, np.random.default_rng(0))
    assert sorted(np.concatenate([*full, last])) == list(range(n))
    assert all(len(batch) == size for batch in full)
    assert 1 <= len(last) <= size


def test_no_generator_keeps_the_order():
    batches = minibatches(5, 2, None)
    assert [batch.tolist() for batch in batches] == [[0, 1], [2, 3], [4]]


def test_each_epoch_has_a_new_order_that_the_seed_repeats():
    rng = np.random.default_rng(0)
    first, second = minibatches(20, 5, rng), minibatches(20, 5, rng)
    assert not np.array_equal(first, second)
    assert np.array_equal(first, minibatches(20, 5, np.random.default_rng(0)))


def test_a_small_integer_type_does_not_wrap():
    assert list(map(len, minibatches(500, np.uint8(200), None))) == [
        200,
        200,
        100,
    ]


@pytest.mark.parametrize("size", [0, -1, 2.0, True])
def test_impossible_batch_size_is_named(size):
    with pytest.raises(ValueError, match="batch_size"):
        minibatches(5, size, None)


# Finite differences


def test_matches_calculus_and_keeps_the_shape_and_the_input():
    w = np.array([[1, 2, 3], [4, 5, 6]])
    found = numerical_gradient(lambda v: np.sin(v).sum(), w)
    assert_allclose(found, np.cos(w), atol=1e-8)
    assert_array_equal(w, [[1, 2, 3], [4, 5, 6]])


def test_the_error_is_of_second_order():
    # For a cube, the central difference is exactly 3w² + h².
    assert numerical_gradient(lambda w: w**3, 2.0, h=0.5) == 12.25


def test_a_large_weight_does_not_distort_the_step():
    assert numerical_gradient(np.sum, [1e9]) == [1]


def test_a_step_lost_to_rounding_is_refused():
    with pytest.raises(ValueError, match="cannot change"):
        numerical_gradient(np.sum, [1e20])
    with pytest.raises(ValueError, match="h must"):
        numerical_gradient(np.sum, [1.0], h=0)


# L-BFGS


def bowl(H):
    return lambda w: (np.vdot(w, H @ w) / 2 - w.sum(), H @ w - 1)


@pytest.mark.parametrize("memory", [2, 40])
@pytest.mark.parametrize("shape", [(8,), (8, 3)])
def test_lbfgs_goes_downhill_to_the_minimum(memory, shape):
    A = np.random.default_rng(0).normal(size=(12, 8))
    steps = lbfgs_steps(bowl(A.T @ A), np.zeros(shape), lambda g: g, memory)
    weights, losses, _ = zip(*steps, strict=True)
    assert (np.diff(losses) < 0).all()
    exact = np.linalg.solve(A.T @ A, np.ones(shape))
    assert_allclose(weights[-1], exact, atol=1e-6)


def test_lbfgs_with_a_perfect_guess_takes_newtons_step():
    H = np.diag([1e-6, 1, 1e6])
    w, _, _ = next(lbfgs_steps(bowl(H), [0, 0, 0], lambda g: g / H.diagonal()))
    assert_allclose(w, [1e6, 1, 1e-6])


def test_lbfgs_takes_the_step_of_the_bfgs_matrix():
    H = np.diag([0.5, 0.8, 1.0, 1.3])
    steps = lbfgs_steps(bowl(H), np.zeros(4), lambda g: g)
    path = [(np.zeros(4), 0, -np.ones(4)), *itertools.islice(steps, 4)]
    w, _, g = map(np.array, zip(*path, strict=True))
    moves, changes = np.diff(w, axis=0), np.diff(g, axis=0)
    inverse = np.eye(4) * (moves[2] @ changes[2]) / (changes[2] @ changes[2])
    for s, c in zip(moves[:3], changes[:3], strict=True):
        V = np.eye(4) - np.outer(c, s) / (s @ c)
        inverse = V.T @ inverse @ V + np.outer(s, s) / (s @ c)
    assert_allclose(moves[3], -inverse @ g[3])
