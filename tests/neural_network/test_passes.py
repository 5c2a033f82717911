import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from torch.nn import functional as F

from primer_lib import losses
from primer_lib.activations import ACTIVATIONS, ReLU, Tanh
from primer_lib.neural_network import (
    backward,
    flatten_layers,
    forward,
    initial_layers,
    layer_deltas,
    layer_views,
)
from primer_lib.optimizers import numerical_gradient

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
