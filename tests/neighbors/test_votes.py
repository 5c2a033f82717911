"""Weights, votes and means, against values worked by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.neighbors import (
    inverse_distance_weights,
    vote_shares,
    weighted_mean,
)


def test_weights_fall_as_one_over_distance():
    weights = inverse_distance_weights(np.array([[2, 4, 8], [6, 3, 3]]))
    assert_array_equal(weights, [[1, 0.5, 0.25], [0.5, 1, 1]])


def test_neighbours_at_distance_zero_take_all_the_weight():
    weights = inverse_distance_weights(np.array([[0, 0, 1e-300], [1, 2, 4]]))
    assert_array_equal(weights, [[1, 1, 0], [1, 0.5, 0.25]])


def test_weights_do_not_overflow():
    distances = np.array([[5e-324, 1e-323]])
    assert_array_equal(inverse_distance_weights(distances), [[1, 0.5]])


def test_shares_add_repeated_classes_and_keep_absent_ones():
    classes = np.array([[0, 2, 2], [1, 1, 1]])
    weights = np.array([[4.0, 3, 1], [1, 1, 1]])
    shares = vote_shares(classes, weights, 4)
    assert_array_equal(shares, [[0.5, 0, 0.5, 0], [0, 1, 0, 0]])


def test_weighted_mean():
    targets = np.array([[10.0, 20], [1, 3]])
    weights = np.array([[3.0, 1], [1, 1]])
    assert_allclose(weighted_mean(targets, weights), [12.5, 2])


def test_small_integers_do_not_wrap():
    targets, weights = np.array([[[200, 100]], [[3, 1]]], dtype=np.uint8)
    assert weighted_mean(targets, weights) == [175]


@pytest.mark.parametrize("distances", [[1, 2], [[1, np.nan]], [[-1, 2]]])
def test_refuses_impossible_distances(distances):
    with pytest.raises(ValueError, match=r"^distances "):
        inverse_distance_weights(distances)


@pytest.mark.parametrize("labels", [[-1, 1], [1, 2], ["a", "b"], [0.0, 0.5]])
def test_refuses_labels_that_are_not_class_numbers(labels):
    with pytest.raises(ValueError, match="classes must hold"):
        vote_shares(np.array([labels]), np.ones((1, 2)), 2)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([[1]], "shape"), ([[0, 0]], "all be zero"), ([[2, -1]], "at least 0")],
)
def test_refuses_impossible_weights(weights, message):
    neighbours = np.array([[0, 1]])
    with pytest.raises(ValueError, match=message):
        vote_shares(neighbours, weights, 2)
    with pytest.raises(ValueError, match=message):
        weighted_mean(neighbours, weights)


def test_vote_shares_accepts_lists():
    assert vote_shares([[0, 1]], [[1, 3]], 2).tolist() == [[0.25, 0.75]]
