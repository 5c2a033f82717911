import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.nn import functional as F

from primer_lib.activations import ReLU, Tanh
from primer_lib.losses import SquaredError
from primer_lib.neural_network import (
    EarlyStopping,
    dropout_mask,
    flatten_layers,
    initial_layers,
    layer_views,
    penalised_objective,
    train_one_epoch,
)
from primer_lib.optimizers import (
    SGD,
    Adam,
    Momentum,
    RMSprop,
    numerical_gradient,
)

SIZES = [3, 5, 4, 1]
TORCH_OPTIMIZERS = {
    SGD: (torch.optim.SGD, {}),
    Momentum: (torch.optim.SGD, {"momentum": 0.9}),
    RMSprop: (torch.optim.RMSprop, {"alpha": 0.9}),
    Adam: (torch.optim.Adam, {}),
}


def problem():
    """Return θ, with biases that are not zero, and 12 rows with targets."""
    rng = np.random.default_rng(0)
    theta = flatten_layers(initial_layers(SIZES, random_state=rng))
    theta += rng.normal(scale=0.1, size=len(theta))
    return theta, rng.normal(size=(12, 3)), rng.normal(size=(12, 1))


def epoch(theta, X, y, optimizer=None, rng=None, g=None, **settings):
    return train_one_epoch(
        theta,
        SIZES,
        X,
        y,
        SquaredError(),
        g or Tanh(),
        optimizer or SGD(),
        rng or np.random.default_rng(0),
        **{"eta": 0.01, "batch_size": 4, **settings},
    )


@pytest.mark.parametrize("p", [0.0, 0.2, 0.9])
def test_a_mask_drops_a_share_p_and_has_mean_one(p):
    mask = dropout_mask((400, 250), p, np.random.default_rng(0))
    assert set(np.unique(mask)) <= {0, 1 / (1 - p)}
    standard_error = np.sqrt(p / (1 - p) / mask.size)
    assert abs(mask.mean() - 1) <= 4 * standard_error


@pytest.mark.parametrize("p", [1, -0.1, np.nan, "half"])
def test_an_impossible_probability_is_named(p):
    with pytest.raises(ValueError, match="p must be"):
        dropout_mask((2, 2), p, np.random.default_rng(0))


def test_the_penalised_gradient_matches_finite_differences():
    theta, X, y = problem()
    rng = np.random.default_rng(1)
    masks = [dropout_mask((12, units), 0.3, rng) for units in SIZES[1:-1]]

    def objective(theta):
        layers = layer_views(theta, SIZES)
        loss = SquaredError()
        return penalised_objective(layers, X, y, loss, Tanh(), 0.7, masks)

    expected = numerical_gradient(lambda theta: objective(theta)[0], theta)
    assert_allclose(objective(theta)[1], expected, atol=1e-7)


@pytest.mark.parametrize("kind", TORCH_OPTIMIZERS)
@pytest.mark.parametrize("p", [0.0, 0.4])
def test_nine_steps_match_pytorch(kind, p):
    theta, X, y = problem()
    layers = layer_views(theta, SIZES)
    Ws = [torch.tensor(W, requires_grad=True) for W, _ in layers]
    bs = [torch.tensor(b, requires_grad=True) for _, b in layers]
    torch_kind, settings = TORCH_OPTIMIZERS[kind]
    groups = [{"params": Ws, "weight_decay": 0.3}, {"params": bs}]
    theirs, ours = torch_kind(groups, lr=0.01, **settings), kind()
    their_rng, our_rng = np.random.default_rng(1), np.random.default_rng(1)
    for _ in range(3):
        epoch(theta, X, y, ours, our_rng, lam=0.3, dropout=p)
        for rows in their_rng.permutation(12).reshape(3, 4):
            A = torch.tensor(X[rows])
            for W, b in zip(Ws[:-1], bs[:-1], strict=True):
                A = torch.tanh(A @ W + b)
                if p:
                    is_kept = torch.tensor(their_rng.random(A.shape) >= p)
                    A = A * is_kept / (1 - p)
            theirs.zero_grad()
            F.mse_loss(A @ Ws[-1] + bs[-1], torch.tensor(y[rows])).backward()
            theirs.step()
    for (W, b), their_W, their_b in zip(layers, Ws, bs, strict=True):
        assert_allclose(W, their_W.detach().numpy(), atol=1e-12)
        assert_allclose(b, their_b.detach().numpy(), atol=1e-12)


def test_rows_of_a_short_last_batch_count_like_the_rest():
    theta, X, y = problem()
    layers = layer_views(theta.copy(), SIZES)
    J, gradient = penalised_objective(layers, X, y, SquaredError(), Tanh(), 0.5)
    # Steps this small see the same gradients: 12 rows make 12/5 full batches.
    mean_J = epoch(theta, X, y, eta=1e-8, batch_size=5, lam=0.5)
    moved = (flatten_layers(layers) - theta) / 1e-8
    assert_allclose(moved, 12 / 5 * gradient, atol=1e-5)
    assert mean_J == pytest.approx(J)


def test_an_epoch_that_overflows_names_the_learning_rate():
    theta, X, y = problem()
    with pytest.raises(ValueError, match=r"eta=1e\+20.*learning rate"):
        epoch(theta, X, y, g=ReLU(), eta=1e20, batch_size=1, lam=1.0)


@pytest.mark.parametrize("name", ["eta", "batch_size", "lam", "dropout"])
def test_an_impossible_setting_is_named(name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        epoch(*problem(), **{name: -1})


def test_an_epoch_refuses_spare_targets():
    theta, X, y = problem()
    with pytest.raises(ValueError, match=r"inconsistent.*11, 12"):
        epoch(theta, X[1:], y)


@pytest.mark.parametrize("convert", [list, np.float32])
def test_an_epoch_refuses_weights_that_it_cannot_change(convert):
    theta, X, y = problem()
    with pytest.raises(ValueError, match="in place"):
        epoch(convert(theta), X, y)


@pytest.mark.parametrize("form", ["lists", "pandas"])
def test_an_epoch_takes_rows_by_position(form):
    (theta, X, y), (expected, _, _) = problem(), problem()
    epoch(expected, X, y)
    if form == "lists":
        epoch(theta, X.tolist(), y.tolist())
    else:
        index = np.arange(12)[::-1]
        epoch(theta, pd.DataFrame(X, index), pd.Series(y[:, 0], index))
    assert_allclose(theta, expected, rtol=1e-12)


def test_an_epoch_names_a_class_or_a_seed_given_for_an_object():
    theta, X, y = problem()
    with pytest.raises(TypeError, match="optimizer must"):
        epoch(theta, X, y, optimizer=Adam)
    with pytest.raises(TypeError, match="rng must"):
        epoch(theta, X, y, rng=1)
    with pytest.raises(TypeError, match="rng must"):
        dropout_mask((2, 2), 0.5, 1)
    layers = layer_views(theta, SIZES)
    with pytest.raises(TypeError, match="loss must"):
        penalised_objective(layers, X, y, SquaredError, Tanh(), 0)


def test_weights_typed_as_lists_are_penalised():
    layers = [([[2]], [0]), ([[3]], [0])]
    J, gradient = penalised_objective(
        layers, [[1]], [5], SquaredError(), ReLU(), 0.5
    )
    assert J == 1 + 0.25 * (4 + 9)
    assert_array_equal(gradient, [6 + 1, 6, 4 + 1.5, 2])


def test_flat_targets_train_like_a_column():
    (flat, X, y), (column, _, _) = problem(), problem()
    assert epoch(flat, X, y[:, 0]) == epoch(column, X, y)
    assert_array_equal(flat, column)


@pytest.mark.parametrize(
    ("patience", "tol", "losses", "first_stop", "best"),
    [
        (2, 0.0, [3, 2, 4, 1, 5, 6], 5, 3),
        (2, 0.0, [1, 1, 1], 2, 0),
        # A gain below tol is no progress, but its weights are still the best.
        (2, 0.5, [3, 2.9, 2.8], 2, 2),
        (np.inf, 0.0, [1, 2, 3, 4], None, 0),
    ],
)
def test_early_stopping_waits_and_keeps_a_copy_of_the_best(
    patience, tol, losses, first_stop, best
):
    stopping, theta = EarlyStopping(patience, tol), np.zeros(1)
    for step, loss in enumerate(losses):
        theta[0] = step
        assert stopping.should_stop(loss, theta) == (step == first_stop)
    assert stopping.best_theta.tolist() == [best]
    assert stopping.best_loss == losses[best]


def test_early_stopping_refuses_nonsense():
    with pytest.raises(ValueError, match="patience"):
        EarlyStopping(0)
    with pytest.raises(ValueError, match="tol"):
        EarlyStopping(1, tol=-1)
    with pytest.raises(ValueError, match="loss"):
        EarlyStopping(1).should_stop(np.nan, np.zeros(1))
