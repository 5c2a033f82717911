"""The confusion matrix and its ratios, against scikit-learn."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import UndefinedMetricWarning

from primer_lib.metrics import (
    balanced_accuracy_score,
    confusion_matrix,
    f1_score,
    fbeta_score,
    precision_score,
    recall_score,
    specificity_score,
)

NAMES = [
    [0, 1, 2, 3],
    [8, -3, 5, 1],
    [3.0, 8.0, 0.0, 1.0],
    ["no", "yes", "a", "?"],
]
SHARED = [precision_score, recall_score, f1_score]
AVERAGES = st.sampled_from(["macro", "micro", "weighted", None])
STAND_INS = st.sampled_from(["warn", 0, 1, np.nan])


@st.composite
def predictions(draw, classes=4):
    """Return labels, predictions, and classes that may be absent from both."""
    names = draw(st.sampled_from(NAMES))[:classes]
    label = st.sampled_from(names)
    pairs = draw(st.lists(st.tuples(label, label), min_size=1, max_size=12))
    listed = draw(st.lists(label, min_size=1, unique=True))
    return *np.transpose(pairs), listed


def outcome(metric, *arguments, **options):
    """Return a metric's value, and whether it warned."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return metric(*arguments, **options), bool(caught)


def assert_agrees(metric, *arguments, **options):
    theirs = getattr(sklearn.metrics, metric.__name__)
    expected, should_warn = outcome(theirs, *arguments, **options)
    value, warned = outcome(metric, *arguments, **options)
    assert_allclose(value, expected, rtol=1e-12, strict=True)
    assert warned == should_warn


@pytest.mark.parametrize("metric", SHARED)
@given(predictions(classes=2), STAND_INS)
def test_two_classes_agree(metric, data, stand_in):
    y, predicted, listed = data
    options = {"pos_label": listed[0], "zero_division": stand_in}
    assert_agrees(metric, y, predicted, **options)


@pytest.mark.parametrize("metric", SHARED)
@settings(max_examples=80)
@given(predictions(), AVERAGES, STAND_INS, st.booleans())
def test_several_classes_agree(metric, data, average, stand_in, use_list):
    y, predicted, listed = data
    options = {"average": average, "zero_division": stand_in}
    labels = listed if use_list else None
    assert_agrees(metric, y, predicted, labels=labels, **options)


@given(
    predictions(),
    AVERAGES,
    STAND_INS,
    st.sampled_from([0, 0.5, 1, 2, 7, np.inf]),
)
def test_fbeta_agrees(data, average, stand_in, beta):
    if stand_in == "warn" and beta in (0, np.inf):
        stand_in = 0  # at these two, scikit-learn forgets to warn
    y, predicted, listed = data
    options = {"beta": beta, "average": average, "labels": listed}
    assert_agrees(fbeta_score, y, predicted, zero_division=stand_in, **options)


@pytest.mark.filterwarnings("ignore:A single label")
@given(predictions())
def test_confusion_matrix_and_balanced_accuracy_agree(data):
    y, predicted, listed = data
    for labels in [None, listed if y[0] in listed else [*listed, y[0]]]:
        assert_array_equal(
            confusion_matrix(y, predicted, labels=labels),
            sklearn.metrics.confusion_matrix(y, predicted, labels=labels),
            strict=True,
        )
    value, warned = outcome(balanced_accuracy_score, y, predicted)
    expected, _ = outcome(sklearn.metrics.balanced_accuracy_score, y, predicted)
    assert value == pytest.approx(expected)
    assert warned == bool(set(predicted) - set(y))


@given(predictions())
def test_specificity_is_the_recall_of_the_other_classes(data):
    y, predicted, listed = data
    expected = [
        sklearn.metrics.recall_score(y != k, predicted != k, zero_division=1)
        for k in listed
    ]
    values = specificity_score(
        y, predicted, labels=listed, average=None, zero_division=1
    )
    assert_allclose(values, expected)


@pytest.mark.parametrize(
    ("average", "expected"),
    [("macro", 29 / 36), ("weighted", 49 / 60), ("micro", 8 / 10)],
)
def test_averages_of_specificity(average, expected):
    # The classes' own specificities are 2/3, 3/4 and 3/3.
    value = specificity_score(list("aabcc"), list("abbca"), average=average)
    assert value == pytest.approx(expected)


@pytest.mark.parametrize(
    "container",
    [
        list,
        pd.Series,
        pd.DataFrame,
        pd.Categorical,
        lambda labels: pd.Series(labels).convert_dtypes(),
        lambda labels: pd.DataFrame(labels).convert_dtypes(),
        lambda labels: pd.Series(labels, index=[4, 3, 2, 1, 0]),
    ],
)
@pytest.mark.parametrize(("a", "b"), [(3, 8), ("no", "yes"), (False, True)])
def test_any_container_and_kind_of_label(container, a, b):
    y, predicted = container([a, a, a, b, b]), pd.Series([a, b, b, b, a])
    assert confusion_matrix(y, predicted).tolist() == [[1, 2], [1, 1]]
    assert precision_score(y, predicted, pos_label=b) == 1 / 3
    assert balanced_accuracy_score(y, predicted) == pytest.approx(5 / 12)


def test_small_integer_labels_do_not_wrap():
    y = np.arange(200, dtype=np.uint8)
    assert_array_equal(confusion_matrix(y, y), np.eye(200))


@pytest.mark.parametrize(
    ("metric", "y", "predicted", "cause"),
    [
        (precision_score, [0, 1], [0, 0], "no row is predicted as 1"),
        (recall_score, [0, 0], [0, 1], "no row of y_true is 1"),
        (specificity_score, [1, 1], [0, 1], "every row of y_true is 1"),
        (f1_score, [0, 0], [0, 0], "no row of y_true or y_pred is 1"),
        (partial(fbeta_score, beta=0), [0, 1], [0, 0], "row of y_pred is 1"),
        (partial(fbeta_score, beta=np.inf), [0], [1], "row of y_true is 1"),
        (balanced_accuracy_score, [0], [7], r"only y_pred holds \[7\]"),
    ],
)
def test_an_undefined_metric_names_the_cause(metric, y, predicted, cause):
    with pytest.warns(UndefinedMetricWarning, match=cause) as caught:
        assert metric(y, predicted) == 0
    assert [warning.filename for warning in caught] == [__file__]


def test_the_warning_names_only_the_classes_at_fault():
    with pytest.warns(UndefinedMetricWarning, match="as 'b' or 'c'. It"):
        precision_score(list("abc"), list("aaa"), average="macro")


def test_an_unused_positive_label_is_reported():
    with pytest.warns(UserWarning, match="pos_label is ignored"):
        recall_score([0, 1], [0, 1], pos_label=0, average="macro")


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        ([0, 1, 2], {}, "3 classes.*average"),
        (["no", "yes"], {}, r"pos_label=1 .*\['no', 'yes'\]"),
        (["yes", "yes"], {}, r"pos_label=1 .*\['yes'\]"),
        ([0, 1], {"average": "mean"}, "average must be"),
        ([0, 1], {"zero_division": 2}, "zero_division must be"),
        ([0, 1], {"beta": -1}, "beta must be"),
        ([0, 1], {"average": None, "labels": [1, 1]}, "repeats"),
        ([0, 1], {"average": None, "labels": ["0"]}, "Mix of label"),
        ([0.2, 0.9], {}, "continuous"),
        ([0, np.nan], {}, "NaN"),
        (["no", np.nan], {}, "nan.*missing"),
        (["no", None], {}, "None.*missing"),
        (pd.Series(["no", None]), {}, "missing"),
        (pd.Series(["no", None], dtype="string"), {}, "missing"),
        ([], {}, "0 sample"),
    ],
)
def test_bad_input_is_named(y, options, cause):
    with pytest.raises(ValueError, match=cause):
        fbeta_score(y, y, **{"beta": 2} | options)


def test_a_confusion_matrix_of_no_rows_is_refused():
    with pytest.raises(ValueError, match="None of the classes"):
        confusion_matrix([0, 1], [0, 1], labels=[2])


def test_a_small_integer_beta_does_not_wrap():
    y, predicted = [0, 1, 1, 1], [1, 1, 0, 0]
    wrapping = fbeta_score(y, predicted, beta=np.uint8(16))
    assert wrapping == fbeta_score(y, predicted, beta=16.0)
