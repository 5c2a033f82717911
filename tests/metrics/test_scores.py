"""Curves, their areas and log loss, against scikit-learn and on hard inputs."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import UndefinedMetricWarning

from primer_lib.metrics import (
    average_precision_score,
    confusion_matrix_at_thresholds,
    log_loss,
    precision_recall_curve,
    ranking_probability,
    roc_auc_score,
    roc_curve,
)

CURVES = [confusion_matrix_at_thresholds, roc_curve, precision_recall_curve]
AREAS = [roc_auc_score, average_precision_score]
AVERAGES = st.sampled_from(["macro", "micro", "weighted", None])
PAIRS = [(0, 1), (-1, 1), (3, 8), ("no", "yes"), (False, True)]
PROBABILITIES = st.sampled_from([0, 0.25, 0.5, 1]) | st.floats(0, 1)
Y, SCORES = np.array([1, 0, 0, 1]), np.array([0.7, 0.2, 0.7, 0.9])
allow_undefined = pytest.mark.filterwarnings("ignore::UserWarning")


@st.composite
def two_classes(draw):
    """Return labels, scores with many ties, and classes that may be absent."""
    classes = draw(st.sampled_from(PAIRS))
    row = st.tuples(st.sampled_from(classes), PROBABILITIES)
    y, scores = zip(*draw(st.lists(row, min_size=1, max_size=20)), strict=True)
    return np.array(y), np.array(scores), classes


@st.composite
def several_classes(draw):
    """Return labels, a table of tied probabilities, and its classes."""
    classes = draw(st.sampled_from([[0, 1, 2], [-4, 3, 8, 9], list("abcd")]))
    y = draw(st.lists(st.sampled_from(classes), min_size=1, max_size=15))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    P = rng.multinomial(4, np.ones(len(classes)) / len(classes), len(y)) / 4
    return np.array(y), P, classes


def assert_agrees(metric, *arguments, **options):
    expected = getattr(sklearn.metrics, metric.__name__)(*arguments, **options)
    values = metric(*arguments, **options)
    if metric not in CURVES:
        values, expected = [values], [expected]
    for ours, theirs in zip(values, expected, strict=True):
        assert np.shape(ours) == np.shape(theirs)
        assert_allclose(ours, theirs, rtol=1e-12, atol=1e-15)


@allow_undefined
@pytest.mark.parametrize("metric", [*CURVES, average_precision_score])
@given(two_classes(), st.integers(0, 1))
def test_either_class_as_positive_agrees(metric, data, positive):
    y, scores, classes = data
    assert_agrees(metric, y, scores, pos_label=classes[positive])


@allow_undefined
@given(two_classes())
def test_two_classes_agree(data):
    y, scores, classes = data
    assert_agrees(roc_auc_score, y, scores)
    assert_agrees(log_loss, y, scores, labels=list(classes))
    options = {"pos_label": classes[1], "drop_intermediate": False}
    assert_agrees(roc_curve, y, scores, **options)


@allow_undefined
@given(several_classes(), AVERAGES)
def test_several_classes_agree(data, average):
    y, P, classes = data
    assert_agrees(log_loss, y, P, labels=classes)
    options = {"average": average, "multi_class": "ovr", "labels": classes}
    assert_agrees(roc_auc_score, y, P, **options)
    # Average precision has no `labels`, so each class must have a row.
    y, P = np.append(y, classes), np.vstack([P, np.eye(len(classes))[::-1]])
    assert_agrees(average_precision_score, y, P, average=average)


@given(*[st.lists(PROBABILITIES, min_size=1, max_size=10)] * 2)
def test_the_area_is_the_share_of_pairs_in_order(positives, negatives):
    share = np.mean((1 + np.sign(np.subtract.outer(positives, negatives))) / 2)
    y = [1] * len(positives) + [0] * len(negatives)
    fpr, tpr, _ = roc_curve(y, positives + negatives)
    assert ranking_probability(positives, negatives) == pytest.approx(share)
    assert np.trapezoid(tpr, fpr) == pytest.approx(share)


@pytest.mark.parametrize(
    "scores",
    [
        SCORES,
        SCORES * 1e-12,
        SCORES * 1e300,
        SCORES + 1e9,
        np.array([7, 2, 7, 200], dtype=np.uint8),
        np.array([7, 2, 7, 9]) + 2**60,
    ],
)
def test_only_the_order_of_the_scores_matters(scores):
    assert roc_auc_score(Y, scores) == 0.875
    assert average_precision_score(Y, scores) == pytest.approx(5 / 6)
    assert roc_curve(Y, scores)[0].tolist() == [0, 0, 0.5, 1]


@pytest.mark.parametrize("metric", [*CURVES, *AREAS, log_loss])
@pytest.mark.parametrize("container", [list, pd.Series, pd.DataFrame])
def test_any_container_and_the_input_is_kept(metric, container):
    y, scores = Y.copy(), SCORES.copy()
    expected = metric(y, scores)
    np.testing.assert_equal(metric(container(Y), container(SCORES)), expected)
    assert_array_equal([y, scores], [Y, SCORES])


def test_a_data_frame_of_probabilities():
    y, P = (
        pd.Series(list("cab")),
        pd.DataFrame(np.eye(3)[[2, 0, 1]] * 0.7 + 0.1),
    )
    assert log_loss(y, P) == pytest.approx(-np.log(0.8))
    assert roc_auc_score(y, P, multi_class="ovr") == 1


def test_one_class_in_a_fold():
    y, p = [1, 1], [0.8, 0.5]
    assert log_loss(y, p, labels=[0, 1]) == pytest.approx(0.458145, abs=1e-6)
    with pytest.raises(ValueError, match=r"y_true holds 1.*labels"):
        log_loss(y, p)
    with pytest.warns(UndefinedMetricWarning, match="every row of y_true is 1"):
        assert np.isnan(roc_auc_score(y, p))


@pytest.mark.parametrize(
    ("metric", "y", "cause"),
    [
        (roc_curve, [1, 1], "false positive rate.*no negative rows"),
        (roc_curve, [0, 0], "true positive rate.*no positive rows"),
        (precision_recall_curve, [0, 0], "Recall.*no positive rows"),
        (average_precision_score, [0, 0], "no row of y_true is 1"),
        (roc_auc_score, ["a", "a"], "every row of y_true is 'a'"),
    ],
)
def test_an_undefined_metric_names_the_cause(metric, y, cause):
    with pytest.warns(UndefinedMetricWarning, match=cause) as caught:
        metric(y, [0.8, 0.5])
    assert [warning.filename for warning in caught] == [__file__]


def test_an_absent_class_of_several_is_named():
    options = {"multi_class": "ovr", "labels": list("abc"), "average": None}
    with pytest.warns(UndefinedMetricWarning, match="no row of y_true is 'c'"):
        values = roc_auc_score(["a", "b"], np.eye(3)[:2], **options)
    assert_array_equal(values, [1, 1, np.nan])


@pytest.mark.parametrize("metric", [*CURVES, *AREAS, log_loss])
@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([0, 1], [0.5, np.nan], "NaN"),
        ([0, 1], [0.5, np.inf], "infinity"),
        ([0, 1], ["low", "high"], "must hold numbers"),
        ([0, 1], [0.5], "inconsistent numbers"),
        ([0.2, 0.9], [0, 1], "continuous"),
        ([], [], "0 sample"),
    ],
)
def test_bad_input_is_named(metric, y, scores, cause):
    with pytest.raises(ValueError, match=cause):
        metric(y, scores)


@pytest.mark.parametrize(
    ("metric", "y", "scores", "options", "cause"),
    [
        (roc_curve, [3, 8], [0, 1], {}, "Set pos_label"),
        *[
            (curve, ["a", "b"], [0, 1], {"pos_label": "A"}, "'A' is not one")
            for curve in CURVES
        ],
        (roc_curve, [0, 1], np.eye(2), {}, r"predict_proba\(X\)\[:, 1\]"),
        (roc_auc_score, [0, 1], np.eye(2), {}, r"predict_proba\(X\)\[:, 1\]"),
        (roc_auc_score, [0, 1, 2], [0, 1, 2], {}, "a column for each"),
        (roc_auc_score, [0, 1, 2], np.eye(3), {}, "multi_class='ovr'"),
        (average_precision_score, ["a", "b"], [0, 1], {}, "pos_label=1"),
        (average_precision_score, [0, 1, 1], np.eye(3), {}, "for 3 classes"),
        (log_loss, [0, 1], [-2, 3], {}, "from -2.0 to 3.0"),
        (log_loss, [0, 1], [[1, 0], [1, 1]], {}, "row 1 sums to 2"),
        (log_loss, [0, 1], [0, 1], {"labels": [1, 0]}, "sorted order"),
        (log_loss, [0, 2], [0, 1], {"labels": [0, 1]}, r"holds \[2\]"),
        (log_loss, [0, 1, 2], [0, 1, 1], {}, "for 2 classes"),
    ],
)
def test_scores_that_do_not_suit_the_classes(metric, y, scores, options, cause):
    with pytest.raises(ValueError, match=cause):
        metric(y, scores, **options)


@pytest.mark.parametrize(
    ("bad", "cause"), [([np.nan], "NaN"), ([], "0 sample")]
)
def test_the_ranking_probability_checks_both_classes(bad, cause):
    with pytest.raises(ValueError, match=cause):
        ranking_probability(bad, [1])
    with pytest.raises(ValueError, match=cause):
        ranking_probability([1], bad)
