"""The two passes, training, and the two estimators."""

import copy
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sklearn.neural_network
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_circles, make_friedman1
from sklearn.exceptions import (
    ConvergenceWarning,
    DataConversionWarning,
    NotFittedError,
)
from sklearn.metrics import log_loss
from torch.nn import functional as F

from primer_lib import losses
from primer_lib.activations import ACTIVATIONS, ReLU, Tanh
from primer_lib.datasets import load_auto_mpg, load_diabetes, load_penguins
from primer_lib.linear_model import LinearRegression
from primer_lib.losses import SquaredError
from primer_lib.model_selection._splitters import validation_split
from primer_lib.neural_network import (
    EarlyStopping,
    MLPClassifier,
    MLPRegressor,
    backward,
    dropout_mask,
    flatten_layers,
    forward,
    initial_layers,
    layer_deltas,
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
from primer_lib.preprocessing import StandardScaler

# Passes

TORCH_ACTIVATIONS = {
    "identity": lambda Z: Z,
    "logistic": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
}
NUMBERS = np.array([[0.3], [-2.0], [1.5], [4.0], [-0.7]])
BITS = np.array([[0.0], [1], [1], [0], [1]])
# For each loss: five targets, and PyTorch's mean loss of the scores.
LOSSES = {
    losses.SquaredError: (NUMBERS, F.mse_loss),
    losses.AbsoluteError: (NUMBERS, F.l1_loss),
    losses.Huber: (NUMBERS, F.huber_loss),
    losses.BinaryCrossEntropy: (BITS, F.binary_cross_entropy_with_logits),
    losses.CategoricalCrossEntropy: (
        np.eye(3)[[0, 2, 1, 1, 2]],
        F.cross_entropy,
    ),
    losses.Hinge: (2 * BITS - 1, lambda z, y: F.relu(1 - y * z).mean()),
    losses.SquaredHinge: (
        2 * BITS - 1,
        lambda z, y: F.relu(1 - y * z).square().mean(),
    ),
}


def random_network(sizes, n=5):
    """Return θ, rows and masks. Random biases keep ReLU off its corner."""
    rng = np.random.default_rng(0)
    theta = flatten_layers(initial_layers(sizes, random_state=rng))
    theta += rng.normal(scale=0.3, size=len(theta))
    masks = [(rng.random((n, units)) >= 0.3) / 0.7 for units in sizes[1:-1]]
    return theta, rng.normal(size=(n, sizes[0])), masks


def autograd(layers, X, y, g, mean_loss, masks):
    tensors = [
        [torch.tensor(part, requires_grad=True) for part in layer]
        for layer in layers
    ]
    A = torch.tensor(X)
    for k, (W, b) in enumerate(tensors[:-1]):
        A = g(A @ W + b)
        if masks:
            A = A * torch.tensor(masks[k])
    W, b = tensors[-1]
    scores = A @ W + b
    mean_loss(scores, torch.tensor(y)).backward()
    gradients = [(W.grad.numpy(), b.grad.numpy()) for W, b in tensors]
    return scores.detach().numpy(), gradients


def test_every_activation_and_differentiable_loss_is_covered():
    offered = {getattr(losses, name) for name in losses.__all__}
    assert offered - {losses.Loss, losses.ZeroOne} == LOSSES.keys()
    assert TORCH_ACTIVATIONS.keys() == ACTIVATIONS.keys()


@pytest.mark.parametrize(
    ("hidden", "dropout"), [([], False), ([4, 4, 3], False), ([4, 4, 3], True)]
)
@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_agrees_with_pytorch_and_finite_differences(
    name, kind, hidden, dropout
):
    g, loss, (y, torch_loss) = ACTIVATIONS[name], kind(), LOSSES[kind]
    sizes = [2, *hidden, y.shape[1]]
    theta, X, masks = random_network(sizes)
    masks = masks if dropout else None
    layers = layer_views(theta, sizes)

    def mean_loss(theta):
        scores = forward(layer_views(theta, sizes), X, g, masks)[-1]
        return loss.value(y, scores).mean()

    A = forward(layers, X, g, masks)
    ours = backward(layers, A, y, loss, g, masks)
    scores, theirs = autograd(
        layers, X, y, TORCH_ACTIVATIONS[name], torch_loss, masks
    )

    assert ours[0][0].any(), "no gradient reached the first layer"
    assert_allclose(A[-1], scores, atol=1e-14, rtol=1e-12)
    for our_layer, their_layer in zip(ours, theirs, strict=True):
        for part, expected in zip(our_layer, their_layer, strict=True):
            assert_allclose(part, expected, atol=1e-14, rtol=1e-12, strict=True)
    assert_allclose(
        flatten_layers(ours), numerical_gradient(mean_loss, theta), atol=1e-7
    )


def test_deltas_give_each_rows_gradient_of_its_score():
    sizes = [2, 4, 3, 1]
    theta, X, _ = random_network(sizes)
    layers = layer_views(theta, sizes)
    A = forward(layers, X, Tanh())
    deltas = layer_deltas(layers, A, np.ones((5, 1)), Tanh())
    for i in range(5):
        ours = [
            (np.outer(a[i], delta[i]), delta[i])
            for a, delta in zip(A[:-1], deltas, strict=True)
        ]

        def score(theta, i=i):
            return forward(layer_views(theta, sizes), X, Tanh())[-1][i, 0]

        assert_allclose(
            flatten_layers(ours), numerical_gradient(score, theta), atol=1e-8
        )


def test_flat_targets_do_not_broadcast_and_no_argument_changes():
    theta, X, masks = random_network([2, 4, 1])
    layers, loss = layer_views(theta, [2, 4, 1]), losses.SquaredError()
    before = copy.deepcopy([theta, X, masks])
    A = forward(layers, X, Tanh(), masks)
    column = backward(layers, A, NUMBERS, loss, Tanh(), masks)
    flat = backward(layers, A, NUMBERS[:, 0], loss, Tanh(), masks)
    assert_equal(flat, column)
    assert_equal([theta, X, masks], before)


def test_small_integers_do_not_wrap():
    layers = [(np.array([[2]], np.uint8), np.array([100], np.uint8))]
    scores = forward(layers, np.array([[200]], np.uint8), ReLU())[-1]
    assert_array_equal(scores, [[500]])


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_huge_scores_do_not_overflow(name):
    g, layers = ACTIVATIONS[name], initial_layers([1, 3, 1], random_state=0)
    A = forward(layers, [[-1e6], [1e6]], g)
    gradients = backward(layers, A, [0, 1], losses.BinaryCrossEntropy(), g)
    assert np.isfinite(flatten_layers(gradients)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [1.0, 2]}, r"shape \(n, d\)"),
        ({"X": np.ones((0, 2))}, "X is empty"),
        ({"X": [[1, np.nan]]}, "NaN"),
        ({"X": [[1, "heavy"]]}, "heavy"),
        ({"X": np.ones((3, 5))}, "receives 5 features"),
        ({"layers": []}, "at least one pair"),
        ({"layers": [(np.ones((2, 3)), np.ones((3, 1)))]}, "b of shape"),
        ({"masks": [np.ones((3, 1))]}, "masks must"),
        ({"masks": []}, "masks must"),
    ],
)
def test_forward_names_what_does_not_fit(change, cause):
    layers = initial_layers([2, 3, 1], random_state=0)
    arguments = {"layers": layers, "X": np.ones((3, 2)), "activation": ReLU()}
    with pytest.raises(ValueError, match=cause):
        forward(**arguments | change)


def test_the_backward_pass_names_what_does_not_fit():
    layers = initial_layers([2, 3, 1], random_state=0)
    A = forward(layers, np.ones((3, 2)), ReLU())
    with pytest.raises(ValueError, match="delta must"):
        layer_deltas(layers, A, np.ones(3), ReLU())
    with pytest.raises(ValueError, match="A must"):
        layer_deltas(layers, A[1:], np.ones((3, 1)), ReLU())
    with pytest.raises(ValueError, match="masks must"):
        layer_deltas(layers, A, np.ones((3, 1)), ReLU(), [np.ones(3)])


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [([2, 1, 1], "for these layers"), ([5, 3, 1], "receives 2 features")],
)
def test_another_networks_forward_pass_does_not_broadcast(sizes, cause):
    A = forward(initial_layers([2, 3, 1], random_state=0), np.eye(2), Tanh())
    other = initial_layers(sizes, random_state=0)
    with pytest.raises(ValueError, match=cause):
        backward(other, A, [0, 1], losses.SquaredError(), Tanh())


@pytest.mark.parametrize("wrong", ["relu", ReLU, losses.SquaredError, np.tanh])
def test_a_name_class_or_function_is_no_activation_or_loss(wrong):
    layers, X = initial_layers([2, 3, 1], random_state=0), np.eye(2)
    A = forward(layers, X, ReLU())
    with pytest.raises(TypeError, match="activation must"):
        forward(layers, X, wrong)
    with pytest.raises(TypeError, match="activation must"):
        backward(layers, A, [0, 1], losses.SquaredError(), wrong)
    with pytest.raises(TypeError, match="loss must"):
        backward(layers, A, [0, 1], wrong, ReLU())


def test_weights_typed_as_lists_go_both_ways():
    layers = [([[2]], [0]), ([[3]], [0])]
    A = forward(layers, [[1]], ReLU())
    gradients = backward(layers, A, [5], losses.SquaredError(), ReLU())
    assert_array_equal(flatten_layers(gradients), [6, 6, 4, 2])


def test_hidden_sizes_nested_in_sizes_are_named():
    with pytest.raises(ValueError, match="Each entry of sizes"):
        initial_layers([2, (3, 3), 1])


# Layers


@given(sizes=st.lists(st.integers(1, 5), min_size=2, max_size=5))
def test_views_undo_flattening(sizes):
    layers = initial_layers(sizes, random_state=0)
    views = layer_views(flatten_layers(layers), sizes)
    for (W, b), (W_view, b_view) in zip(layers, views, strict=True):
        assert_array_equal(W_view, W, strict=True)
        assert_array_equal(b_view, b, strict=True)


def test_a_step_on_the_vector_moves_every_layer():
    theta = np.zeros(9)
    (W1, b1), (W2, b2) = layer_views(theta, [2, 2, 1])
    SGD().step(theta, -np.arange(9.0), 1)
    assert_array_equal(W1, [[0, 1], [2, 3]])
    assert_array_equal(b1, [4, 5])
    assert_array_equal(W2, [[6], [7]])
    assert_array_equal(b2, [8])


@pytest.mark.parametrize(
    ("scheme", "variance"), [("glorot", 2 / 500), ("he", 2 / 100)]
)
def test_initial_weights_have_the_stated_variance(scheme, variance):
    [(W, b)] = initial_layers([100, 400], scheme, random_state=0)
    assert_allclose(np.mean(W**2), variance, rtol=4 * np.sqrt(2 / W.size))
    assert_array_equal(b, np.zeros(400))


def test_the_seed_decides_the_weights():
    first, again, other = (
        flatten_layers(initial_layers([2, 3, 1], random_state=seed))
        for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_small_integer_sizes_do_not_wrap():
    sizes = np.array([200, 100], dtype=np.uint8)
    assert layer_views(np.zeros(20_100), sizes)[0][0].shape == (200, 100)


@pytest.mark.parametrize("sizes", [3, [], [3], [3, 0], [3, 1.5], "32"])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="sizes must"):
        initial_layers(sizes)


def test_an_unknown_scheme_is_refused():
    with pytest.raises(ValueError, match="scheme must"):
        initial_layers([2, 1], "zeros")


@pytest.mark.parametrize("shape", [8, 10, (9, 1)])
def test_a_vector_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match=r"theta of shape \(9,\)"):
        layer_views(np.zeros(shape), [2, 2, 1])


# Training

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


# The estimators

MAY_NOT_CONVERGE = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


X = standardised(np.random.default_rng(0).normal(size=(30, 3)))
LABELS = np.arange(30) % 3
# The estimator, its targets, its outputs, and PyTorch's loss and prediction.
TASKS = {
    "regression": (
        MLPRegressor,
        standardised(X[:, 0] * X[:, 1]),
        1,
        lambda Z, y: F.mse_loss(Z[:, 0], y) / 2,
        lambda Z: Z[:, 0],
    ),
    "two classes": (
        MLPClassifier,
        LABELS % 2,
        1,
        lambda Z, y: F.binary_cross_entropy_with_logits(Z[:, 0], y.double()),
        lambda Z: torch.hstack([0 * Z, Z]).softmax(1),
    ),
    "three classes": (
        MLPClassifier,
        LABELS,
        3,
        F.cross_entropy,
        lambda Z: Z.softmax(1),
    ),
}


NETWORKS = [
    ((), "relu", None),
    ((4,), "identity", lambda Z: Z),
    ((4,), "logistic", torch.sigmoid),
    ((6, 5), "relu", torch.relu),
    ((5, 4, 3, 4), "tanh", torch.tanh),
]
# In a linear network on centred X and y, a bias's gradient is all rounding
# error. Adam scales that up to a step, so no two programs agree on it.
CASES = [
    (task, solver, *network)
    for task, solver in product(TASKS, ["adam", "sgd"])
    for network in NETWORKS[2 * ((task, solver) == ("regression", "adam")) :]
]


@MAY_NOT_CONVERGE
@pytest.mark.parametrize(("task", "solver", "hidden", "activation", "g"), CASES)
def test_five_epochs_match_pytorch(task, solver, hidden, activation, g):
    kind, y, outputs, mean_loss, prediction = TASKS[task]
    model = kind(hidden, activation, solver=solver, alpha=3.0, max_iter=5)
    model.set_params(learning_rate_init=0.02, random_state=0).fit(X, y)

    is_he = activation == "relu" and kind is MLPClassifier
    scheme = "he" if is_he else "glorot"
    layers = initial_layers([3, *hidden, outputs], scheme, random_state=0)
    Ws = [torch.tensor(W, requires_grad=True) for W, _ in layers]
    bs = [torch.tensor(b, requires_grad=True) for _, b in layers]
    optimizer = torch.optim.Adam(Ws + bs, lr=0.02)
    if solver == "sgd":
        optimizer = torch.optim.SGD(Ws + bs, lr=0.02, momentum=0.9)

    def scores():
        A = torch.tensor(X)
        for W, b in zip(Ws[:-1], bs[:-1], strict=True):
            A = g(A @ W + b)
        return A @ Ws[-1] + bs[-1]

    curve = []
    for _ in range(5):
        penalty = 3.0 / 30 / 2 * sum(W.square().sum() for W in Ws)
        J = mean_loss(scores(), torch.tensor(y)) + penalty
        optimizer.zero_grad()
        J.backward()
        optimizer.step()
        curve.append(J.item())

    assert_allclose(model.loss_curve_, curve, rtol=1e-8)
    fitted = model.coefs_ + model.intercepts_
    for ours, theirs in zip(fitted, Ws + bs, strict=True):
        assert_allclose(ours, theirs.detach().numpy(), atol=1e-8)
    predict = getattr(model, "predict_proba", model.predict)
    expected = prediction(scores()).detach().numpy()
    assert_allclose(predict(X), expected, atol=1e-8)


def digits():
    images, labels = load_digits(return_X_y=True)
    return StandardScaler().fit_transform(images), labels


def friedman():
    rows, y = make_friedman1(1500, n_features=5, noise=1, random_state=0)
    return (rows - 0.5) * np.sqrt(12), (y - y.mean()) / y.std()


@MAY_NOT_CONVERGE
@pytest.mark.parametrize(
    ("kind", "data"), [(MLPClassifier, digits), (MLPRegressor, friedman)]
)
def test_scores_match_scikit_learn_within_sampling_error(kind, data):
    rows, y = data()
    kinds = kind, getattr(sklearn.neural_network, kind.__name__)
    settings = {"learning_rate_init": 0.01, "max_iter": 60, "batch_size": 100}
    settings |= {"tol": 1e-4, "n_iter_no_change": 10}
    gaps = []
    for seed in range(8):
        order = np.random.default_rng(seed).permutation(len(y))
        train, test = order[:500], order[500:]
        ours, theirs = (
            each(hidden_layer_sizes=(32,), random_state=seed, **settings)
            .fit(rows[train], y[train])
            .score(rows[test], y[test])
            for each in kinds
        )
        gaps.append(ours - theirs)
    standard_error = np.std(gaps, ddof=1) / np.sqrt(len(gaps))
    assert standard_error < 0.01  # or the comparison would say little
    assert abs(np.mean(gaps)) < 3 * standard_error


@MAY_NOT_CONVERGE
def test_alpha_means_what_it_does_in_scikit_learn():
    # With no hidden layer there is one minimum, whatever the first weights.
    y = X @ [1.0, -2.0, 0.5] + 3
    settings = {"solver": "sgd", "alpha": 10.0, "learning_rate_init": 0.1}
    settings |= {"max_iter": 400, "n_iter_no_change": np.inf, "random_state": 0}
    ours = MLPRegressor((), **settings).fit(X, y)
    theirs = sklearn.neural_network.MLPRegressor(
        hidden_layer_sizes=(), **settings
    ).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)


@MAY_NOT_CONVERGE
def test_early_stopping_restores_the_weights_of_the_lowest_held_out_loss():
    rows, y = digits()
    rows, y = rows[:120], y[:120]
    model = MLPClassifier(early_stopping=True, validation_fraction=0.3, tol=0)
    model.set_params(learning_rate_init=0.03, dropout=0.2, random_state=0)
    model.set_params(n_iter_no_change=10)
    curve = model.fit(rows, y).validation_loss_curve_
    best = np.argmin(curve) + 1
    assert model.n_iter_ == len(curve) == best + 10

    _, held = validation_split(120, 0.3, y, np.random.default_rng(0))
    restored = model.predict_proba(rows[held])
    assert log_loss(y[held], restored) == pytest.approx(min(curve))
    model.set_params(max_iter=best).fit(rows, y)
    assert_array_equal(model.predict_proba(rows[held]), restored)


@MAY_NOT_CONVERGE
def test_held_out_rows_are_never_trained_on():
    model = MLPRegressor(early_stopping=True, max_iter=3, random_state=0)
    y = X[:, 0].copy()
    curve = model.fit(X, y).loss_curve_
    held_out_curve = model.validation_loss_curve_
    y[validation_split(30, 0.1, None, np.random.default_rng(0))[1]] += 1
    assert model.fit(X, y).loss_curve_ == curve
    assert model.validation_loss_curve_ != held_out_curve


@MAY_NOT_CONVERGE
def test_dropout_changes_training_but_predictions_use_every_unit():
    plain = MLPRegressor(max_iter=5, random_state=0).fit(X, X[:, 0])
    model = MLPRegressor(max_iter=5, random_state=0, dropout=0.5)
    assert model.fit(X, X[:, 0]).loss_curve_ != plain.loss_curve_
    (W, V), (b, c) = model.coefs_, model.intercepts_
    assert_allclose(model.predict(X), (np.maximum(X @ W + b, 0) @ V + c)[:, 0])


@MAY_NOT_CONVERGE
def test_changing_the_activation_does_not_change_a_fitted_model():
    model = MLPRegressor(max_iter=2, random_state=0).fit(X, X[:, 0])
    before = model.predict(X)
    assert_array_equal(model.set_params(activation="tanh").predict(X), before)


def test_the_curves_and_a_given_tol_are_in_the_squared_units_of_y():
    y = X[:, 0] * X[:, 1]
    model = MLPRegressor(8, early_stopping=True, n_iter_no_change=3)
    model.set_params(learning_rate_init=0.03, random_state=0)
    small = clone(model).set_params(tol=1e-3).fit(X, y)
    large = clone(model).set_params(tol=1e3).fit(X, 1000 * y + 5)
    assert small.n_iter_ > 4 == model.set_params(tol=1e3).fit(X, y).n_iter_
    assert_allclose(large.loss_curve_, 1e6 * np.array(small.loss_curve_))
    _, held = validation_split(30, 0.1, None, np.random.default_rng(0))
    errors = large.predict(X[held]) - (1000 * y[held] + 5)
    lowest = min(large.validation_loss_curve_)
    assert lowest == pytest.approx(np.mean(errors**2) / 2)


def test_the_weights_read_and_predict_the_original_units():
    rows, y = X * [1e4, 1e-3, 1] + [0, 0, 2020], 1e5 * X[:, 0] + 2e5
    model = MLPRegressor(random_state=0).fit(rows, y)
    (W, V), (b, c) = model.coefs_, model.intercepts_
    by_hand = (np.maximum(rows @ W + b, 0) @ V + c)[:, 0]
    assert_allclose(model.predict(rows), by_hand)
    assert model.score(rows, y) > 0.97


def on_new_rows(model, rows, y):
    """Return the score on every fourth row, of a fit to the others."""
    is_new = np.arange(len(y)) % 4 == 0
    return model.fit(rows[~is_new], y[~is_new]).score(rows[is_new], y[is_new])


@pytest.mark.filterwarnings("error")
def test_the_defaults_finish_on_small_and_on_unscaled_tables():
    x = np.linspace(-1.7, 1.7, 100)
    circles = make_circles(150, noise=0.05, random_state=0)
    penguins, cars = load_penguins(), load_auto_mpg()
    classifier = MLPClassifier(random_state=0)
    regressor = MLPRegressor(random_state=0)
    assert on_new_rows(classifier, *circles) > 0.9
    assert on_new_rows(classifier, penguins.data, penguins.target) > 0.95
    assert on_new_rows(regressor, x[:, None], np.sin(3 * x)) > 0.9
    line = on_new_rows(LinearRegression(), cars.data, cars.target)
    assert on_new_rows(regressor, cars.data, cars.target) > line


def test_the_default_regressor_stops_before_it_learns_the_noise():
    diabetes = load_diabetes()
    table = diabetes.data, diabetes.target
    line = on_new_rows(LinearRegression(), *table)
    assert on_new_rows(MLPRegressor(random_state=0), *table) > line - 0.1


@MAY_NOT_CONVERGE
@pytest.mark.parametrize(
    ("batch_size", "patience"), [(30, 50), (8, 13), (1, 10)]
)
def test_the_default_patience_is_ten_epochs_and_fifty_steps(
    batch_size, patience
):
    model = MLPClassifier(2, batch_size=batch_size, tol=1e9, random_state=0)
    assert model.fit(X, LABELS).n_iter_ == 1 + patience


def test_a_low_learning_rate_is_not_taken_for_the_end_of_progress():
    model = MLPRegressor(learning_rate_init=1e-4, random_state=0)
    x = np.linspace(-1.7, 1.7, 100)
    assert model.fit(x[:, None], x).score(x[:, None], x) > 0.97


# The estimators, on hard inputs

EACH_KIND = pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
FEW_ROWS = np.array([[-2.0], [-1], [1], [2]])
FEW_BITS = np.array([0, 0, 1, 1])


def quick(kind, **settings):
    return kind(**{"learning_rate_init": 0.01, "random_state": 0, **settings})


@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize(
    "labels",
    [[3, 3, 8, 8], ["no", "no", "yes", "yes"], [True, True, False, False]],
)
def test_predictions_come_in_the_original_labels(labels, early_stopping):
    model = quick(MLPClassifier, early_stopping=early_stopping).fit(
        FEW_ROWS, labels
    )
    assert_array_equal(model.predict(FEW_ROWS), labels, strict=True)


@pytest.mark.parametrize("rare_rows", [1, 2])
def test_early_stopping_learns_a_rare_class(rare_rows):
    y = np.repeat(["left", "right", "rare"], [20, 20, rare_rows])
    rows = np.repeat([[-3, 0], [3, 0], [0, 9]], [20, 20, rare_rows], axis=0)
    model = quick(MLPClassifier, early_stopping=True).fit(rows, y)
    assert_array_equal(model.predict(rows), y)


def test_any_split_shares_out_the_rows_and_trains_on_every_class():
    rng = np.random.default_rng(0)
    for _ in range(200):
        counts = [rng.integers(2, 40), *rng.integers(1, 4, rng.integers(1, 5))]
        classes = rng.permutation(np.repeat(range(len(counts)), counts))
        n, fraction = len(classes), rng.uniform(0.001, 0.999)
        train, held = validation_split(n, fraction, classes, rng)
        assert sorted([*train, *held]) == list(range(n))
        assert set(classes[train]) == set(classes)
        assert len(held) > 0


def test_each_class_gives_its_share_of_the_held_out_rows():
    classes = np.repeat([0, 1], [200, 100])
    _, held = validation_split(300, 0.07, classes, np.random.default_rng(0))
    assert np.bincount(classes[held]).tolist() == [14, 7]


@pytest.mark.parametrize(("kind", "n"), [(MLPClassifier, 3), (MLPRegressor, 1)])
def test_early_stopping_with_no_row_to_spare_is_refused(kind, n):
    with pytest.raises(ValueError, match="Early stopping needs two rows"):
        kind(early_stopping=True).fit(FEW_ROWS[:n], np.arange(n))


@MAY_NOT_CONVERGE
@EACH_KIND
def test_early_stopping_takes_a_column_of_small_integers(kind):
    rows = np.array([[10], [40], [100], [200]], dtype=np.uint8)
    y = np.array([[10], [10], [200], [200]], dtype=np.uint8)
    model = kind(early_stopping=True, max_iter=5, random_state=0)
    expected = model.fit(1.0 * rows, 1.0 * y[:, 0]).validation_loss_curve_
    with pytest.warns(DataConversionWarning, match="column-vector"):
        assert model.fit(rows, y).validation_loss_curve_ == expected


def test_small_integer_parameters_do_not_wrap():
    sizes = {"hidden_layer_sizes": [200, 200], "max_iter": 255, "batch_size": 3}
    small = {name: np.uint8(value) for name, value in sizes.items()}
    expected = quick(MLPClassifier, **sizes).fit(FEW_ROWS, FEW_BITS).loss_curve_
    assert (
        quick(MLPClassifier, **small).fit(FEW_ROWS, FEW_BITS).loss_curve_
        == expected
    )


def test_the_intercept_is_not_penalised():
    model = MLPRegressor((), solver="sgd", alpha=4, learning_rate_init=0.1)
    model.set_params(n_iter_no_change=np.inf, max_iter=400, random_state=0)
    with pytest.warns(ConvergenceWarning):
        model.fit([[0], [1], [2], [3]], [100, 102, 104, 106])
    # λ = 4/4 halves the slope on a standardised feature.
    assert_allclose(model.predict([[0], [1]]), [101.5, 102.5])


def test_a_constant_column_and_target_draw_no_warning():
    rows = np.hstack([FEW_ROWS, np.full((4, 1), 4.0)])[:3]
    model = MLPRegressor(random_state=0).fit(rows, [0.1] * 3)
    assert_array_equal(model.predict(rows), 0.1)


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 0, 1, 2]])
@MAY_NOT_CONVERGE
def test_huge_scores_give_probabilities_of_zero_and_one(y):
    model = MLPClassifier(random_state=0, learning_rate_init=1e-4)
    P = model.fit(1000 * FEW_ROWS, y).predict_proba([[-1e9], [1e9]])
    assert P[0, 0] == P[1, 1:].max() == 1
    assert P.sum() == 2


@MAY_NOT_CONVERGE
@EACH_KIND
def test_a_query_that_overflows_is_refused(kind):
    model = quick(kind, hidden_layer_sizes=20, activation="identity")
    model.fit(FEW_ROWS, 10 * FEW_BITS)
    model.coefs_[0] *= 1e250
    with pytest.raises(ValueError, match=r"overflowed.*Rescale"):
        model.predict([[1e100]])


def test_a_loss_that_overflows_is_not_blamed_on_the_rate():
    with pytest.raises(ValueError, match="Rescale y"):
        quick(MLPRegressor).fit(FEW_ROWS, 1e200 * FEW_BITS)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("early_stopping", [False, True])
def test_divergence_names_the_learning_rate(activation, early_stopping):
    x = np.array([1000, 2000, 3000, 4000])
    model = quick(MLPRegressor, solver="sgd", learning_rate_init=100)
    model.set_params(activation=activation, early_stopping=early_stopping)
    with pytest.raises(ValueError, match=r"learning_rate_init=100:.*scale"):
        model.fit(x[:, None], x)
    with pytest.raises(NotFittedError):
        model.predict(x[:, None])


@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("eta", [1e4, 1e300])
def test_a_diverging_classifier_names_the_learning_rate(solver, eta):
    rows = np.random.default_rng(0).normal(size=(60, 2))
    model = quick(MLPClassifier, solver=solver, learning_rate_init=eta)
    with pytest.raises(ValueError, match="diverged with learning_rate_init"):
        model.fit(rows, np.arange(60) % 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_iter": 2}, "max_iter=2"),
        (
            {"learning_rate_init": 1e-12, "tol": 1e-4},
            "stalled.*learning_rate_init=1e-12",
        ),
    ],
)
def test_an_unfinished_fit_warns_at_the_callers_line(settings, message):
    with pytest.warns(ConvergenceWarning, match=message) as caught:
        quick(MLPRegressor, **settings).fit(FEW_ROWS, [1, 0, 0, 1])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"hidden_layer_sizes": (4, 0)}, "hidden_layer_sizes"),
        ({"hidden_layer_sizes": (2.5,)}, "hidden_layer_sizes"),
        ({"hidden_layer_sizes": (), "dropout": 0.5}, "dropout"),
        ({"dropout": 1}, "dropout"),
        ({"solver": "lbfgs"}, "solver"),
        ({"validation_fraction": 1}, "validation_fraction"),
    ],
)
def test_an_impossible_parameter_is_named(settings, name):
    with pytest.raises(ValueError, match=name):
        MLPClassifier(**settings).fit(FEW_ROWS, FEW_BITS)
