"""The perceptron, against exact arithmetic, scikit-learn and its theorem."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as reference
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from primer_lib.linear_model import Perceptron, perceptron_steps

GATES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
AND = np.array([0, 0, 0, 1])
XOR = np.array([0, 1, 1, 0])

may_not_converge = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)


def exact_table(X, y, eta, max_epochs):
    """The rule in fractions, with signed labels and the bias folded in."""
    rows = [[*map(Fraction, row), Fraction(1)] for row in X.tolist()]
    theta = [Fraction(0)] * len(rows[0])
    table = []
    for _ in range(max_epochs):
        clean = True
        for row, sign in zip(rows, (2 * y - 1).tolist(), strict=True):
            z = sum(t * x for t, x in zip(theta, row, strict=True))
            if (z < 0) if sign > 0 else (z >= 0):
                clean = False
                theta = [
                    t + eta * sign * x for t, x in zip(theta, row, strict=True)
                ]
            table.append([z, *theta])
        if clean:
            break
    return table


def clouds(n_classes, spread, seed=0):
    """Sixty rows, around one corner of a cube for each class."""
    y = np.arange(60) % n_classes
    noise = np.random.default_rng(seed).normal(size=(60, 3))
    return np.eye(3)[y] + spread * noise, y


def test_and_is_learned_as_by_hand():
    model = Perceptron().fit(GATES, AND)
    assert_array_equal(model.coef_, [[2, 1]])
    assert_array_equal(model.intercept_, [-3])
    assert_array_equal(model.mistakes_, [[2, 3, 3, 2, 1, 0]])
    assert model.n_iter_ == 6
    assert len(model.history_[0]) == 24
    first_epoch = [(*s[:5], *s.w, s.b) for s in model.history_[0][:4]]
    assert first_epoch == [
        (1, 0, 0, 1, -1, 0, 0, -1),
        (1, 1, -1, 0, 0, 0, 0, -1),
        (1, 2, -1, 0, 0, 0, 0, -1),
        (1, 3, -1, 0, 1, 1, 1, 0),
    ]


def test_a_score_of_zero_is_reported_as_zero_and_predicts_one():
    model = Perceptron().fit(GATES, AND)
    assert_array_equal(model.decision_function(GATES), [-3, -2, -1, 0])
    assert_array_equal(model.predict(GATES), AND)
    assert_array_equal(model.predict([[1, 1 - 1e-9], [1, 1 + 1e-9]]), [0, 1])


@may_not_converge
@given(
    X=arrays(int, (6, 3), elements=st.integers(-3, 3), fill=st.nothing()),
    y=arrays(int, 6, elements=st.integers(0, 1), fill=st.nothing()),
    eta=st.sampled_from([Fraction(1, 4), Fraction(1), Fraction(3)]),
)
def test_every_step_matches_exact_arithmetic(X, y, eta):
    assume(y.min() < y.max())
    model = Perceptron(eta0=float(eta), max_iter=8).fit(X, y)
    table = exact_table(X, y, eta, max_epochs=8)
    assert [[s.z, *s.w, s.b] for s in model.history_[0]] == table
    assert [*model.coef_[0], *model.intercept_] == table[-1][1:]


@may_not_converge
@pytest.mark.parametrize("spread", [0.2, 1.0], ids=["apart", "overlapping"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_matches_scikit_learn_where_no_tie_separates_them(n_classes, spread):
    # The only score of exactly 0 is the first, where the two rules agree if
    # the row is a negative one. So each neuron is compared on its own, and
    # the first row belongs to class 0.
    X, y = clouds(n_classes, spread)
    ours = Perceptron(eta0=0.3, max_iter=20).fit(X, y)
    theirs = reference.Perceptron(
        eta0=0.3, max_iter=20, shuffle=False, tol=None
    ).fit(X, y)
    comparable = slice(None) if n_classes == 2 else slice(1, None)
    assert_allclose(ours.coef_[comparable], theirs.coef_[comparable])
    assert_allclose(
        ours.intercept_[comparable], theirs.intercept_[comparable], atol=1e-12
    )


@given(
    seed=st.integers(0, 10_000),
    d=st.integers(1, 6),
    eta=st.floats(0.01, 100),
    shuffle=st.booleans(),
)
def test_mistakes_stay_within_the_bound(seed, d, eta, shuffle):
    rng = np.random.default_rng(seed)
    u = rng.normal(size=d + 1)
    u /= np.linalg.norm(u)
    folded = np.column_stack([rng.uniform(-1, 1, (60, d)), np.ones(60)])
    folded = folded[np.abs(folded @ u) > 0.1]
    y = folded @ u > 0
    assume(y.any() and not y.all())
    radius = np.linalg.norm(folded, axis=1).max()
    margin = np.abs(folded @ u).min()

    X = folded[:, :-1]
    model = Perceptron(eta0=eta, shuffle=shuffle, random_state=seed).fit(X, y)

    updates = model.mistakes_[0].sum()
    assert updates <= (radius / margin) ** 2
    assert_array_equal(model.predict(X), y)
    # The two halves of the proof are much tighter than their conclusion.
    theta = np.append(model.coef_, model.intercept_) / eta
    assert theta @ u >= updates * margin - 1e-9
    assert theta @ theta <= updates * radius**2 + 1e-9


@pytest.mark.parametrize("number", range(16))
def test_learns_every_gate_but_xor_and_its_opposite(number):
    y = np.array([int(bit) for bit in f"{number:04b}"])
    steps = list(perceptron_steps(GATES, y, max_epochs=60))
    solved = not any(step.error for step in steps[-4:])
    assert solved == (number not in (0b0110, 0b1001))


def test_xor_warns_and_names_separability():
    with pytest.warns(ConvergenceWarning, match="not be linearly separable"):
        model = Perceptron(max_iter=10).fit(GATES, XOR)
    assert model.n_iter_ == 10
    assert_array_equal(model.mistakes_, [[3, 3] + [4] * 8])


def test_a_clean_last_epoch_does_not_warn_and_one_fewer_does():
    assert Perceptron(max_iter=6).fit(GATES, AND).n_iter_ == 6
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        Perceptron(max_iter=5).fit(GATES, AND)


def test_the_warning_names_the_class_that_is_stuck():
    with pytest.warns(ConvergenceWarning, match="class 'mid' from the rest"):
        model = Perceptron(max_iter=30).fit(
            [[-1], [0], [1]], ["low", "mid", "top"]
        )
    assert [mistakes[-1] > 0 for mistakes in model.mistakes_] == [0, 1, 0]
    assert model.n_iter_ == 30


def test_each_class_is_learned_against_the_rest():
    X, y = clouds(3, spread=0.15)
    model = Perceptron().fit(X, y)
    alone = [Perceptron().fit(X, y == label) for label in range(3)]
    assert_array_equal(
        model.decision_function(X).T, [m.decision_function(X) for m in alone]
    )
    assert_array_equal(model.predict(X), y)


def test_the_learning_rate_only_scales_the_weights():
    X, y = clouds(2, spread=0.3)
    unit, small = Perceptron().fit(X, y), Perceptron(eta0=1e-3).fit(X, y)
    assert_array_equal(small.mistakes_, unit.mistakes_)
    assert_allclose(small.coef_, 1e-3 * unit.coef_)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_clean_epoch_means_right_predictions_despite_rounding(order):
    # Tenths are inexact, so rows end within rounding error of the boundary.
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.integers(0, 2, (24, 20)).astype(float, order=order)
        y = X[:, :5].sum(axis=1) >= 3
        model = Perceptron(eta0=0.1).fit(X, y)
        last_epoch = model.history_[0][-24:]
        assert_array_equal(
            model.decision_function(X), [step.z for step in last_epoch]
        )
        assert_array_equal(model.predict(X), y)


@may_not_converge
def test_shuffling_visits_each_row_once_an_epoch_in_a_seeded_order():
    X, y = clouds(2, spread=1.0)

    def orders(seed):
        model = Perceptron(shuffle=True, random_state=seed, max_iter=2)
        history = model.fit(X, y).history_[0]
        assert all(s.error == y[s.row] - s.y_hat for s in history)
        return np.reshape([step.row for step in history], (2, 60))

    first, second = orders(1)
    assert sorted(first) == sorted(second) == list(range(60))
    assert list(first) != list(second)
    assert_array_equal(orders(1), [first, second])
    assert list(orders(2)[0]) != list(first)


@may_not_converge
def test_a_long_fit_keeps_the_opening_steps_and_all_the_counts():
    model = Perceptron(max_iter=300).fit(GATES, XOR)
    assert len(model.history_[0]) == 1000
    assert model.history_[0][-1].epoch == 250
    assert len(model.mistakes_[0]) == 300


@may_not_converge
def test_a_wide_fit_keeps_its_history_in_bounded_memory():
    # Equal rows with different labels: nearly every step makes new weights,
    # and keeping them all would take over 100 MB.
    X = np.ones((3, 20_000))
    tracemalloc.start()
    model = Perceptron(max_iter=150).fit(X, [0, 1, 2])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [len(history) for history in model.history_] == [16, 16, 16]
    assert peak < 12e6


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("labels", [(3, 8), ("no", "yes"), (False, True)])
def test_predictions_are_in_the_original_labels(labels, shuffle):
    y = np.array(labels)[AND]
    predicted = Perceptron(shuffle=shuffle).fit(GATES, y).predict(GATES)
    assert_array_equal(predicted, y, strict=True)


def test_small_integers_do_not_wrap():
    X = np.array([[200, 10], [10, 200]], dtype=np.uint8)
    y = np.array([0, 1], dtype=np.uint8)
    assert_array_equal(Perceptron().fit(X, y).coef_, [[-190, 190]])
    *_, last = perceptron_steps(X, y, eta=1)
    assert_array_equal(last.w, [-190, 190])


def test_a_column_of_labels_does_not_broadcast():
    with pytest.warns(UserWarning, match="column-vector"):
        model = Perceptron().fit(GATES, AND[:, np.newaxis])
    assert_array_equal(model.coef_, [[2, 1]])


def test_a_constant_column_acts_as_a_second_bias():
    X = np.column_stack([GATES, np.full(4, 4)])
    model = Perceptron().fit(X, AND)
    assert model.coef_[0, 2] == 4 * model.intercept_[0]
    assert_array_equal(model.predict(X), AND)


def test_large_features_and_distant_queries():
    model = Perceptron().fit([[-2000], [-1000], [1000], [2000]], [0, 0, 1, 1])
    assert_array_equal(model.predict([[-1e6], [1e6]]), [0, 1])


@pytest.mark.parametrize("x", [1.7e9 + np.arange(4), 1e-9 * np.arange(4)])
def test_awkward_units_get_a_warning_that_names_the_remedy(x):
    with pytest.warns(ConvergenceWarning, match="standardise"):
        Perceptron(max_iter=50).fit(x[:, np.newaxis], [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("X", "settings"),
    [
        (1e100 * GATES, {"eta0": 1e200}),
        (GATES, {"eta0": 1e308}),
        # Only the very last update overflows, so no score reveals it.
        (1e10 * GATES, {"eta0": 1e300, "max_iter": 1}),
    ],
)
def test_overflow_in_training_is_an_error_and_leaves_no_model(X, settings):
    model = Perceptron().fit(GATES, AND).set_params(**settings)
    with pytest.raises(ValueError, match=r"overflowed.*Scale.*eta0"):
        model.fit(X, AND)
    with pytest.raises(NotFittedError):
        model.predict(GATES)


def test_overflow_in_a_query_is_an_error():
    with pytest.raises(ValueError, match="overflowed"):
        Perceptron(eta0=2.0**900).fit(GATES, AND).predict([[1e100, 0]])


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="at least two classes"):
        Perceptron().fit(GATES, [1, 1, 1, 1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("eta0", 0),
        ("eta0", np.inf),
        ("max_iter", 0),
        ("max_iter", 2.5),
        ("shuffle", "False"),
        ("random_state", -1),
    ],
)
def test_an_impossible_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Perceptron(**{name: value}).fit(GATES, AND)


@pytest.mark.parametrize("y", [2 * AND - 1, AND[:3], GATES])
def test_the_plain_rule_refuses_other_labels_than_one_bit_a_row(y):
    with pytest.raises(ValueError, match=r"each 0 or 1|y must have shape"):
        next(perceptron_steps(GATES, y))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_the_plain_rule_refuses_a_row_that_it_cannot_score(bad):
    # NaN ≥ 0 is false, so such a row of class 0 would count as right.
    with pytest.raises(ValueError, match="NaN or infinity"):
        next(perceptron_steps(np.array([[bad], [1]]), np.array([0, 1])))


@pytest.mark.parametrize("eta", [0, -1, np.nan])
def test_the_plain_rule_refuses_a_rate_that_is_not_positive(eta):
    with pytest.raises(ValueError, match="eta"):
        next(perceptron_steps(GATES, AND, eta))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("eta", [1.0, 0.1])
@pytest.mark.parametrize("d", [1, 2, 5, 40])
def test_the_fit_makes_exactly_the_printed_updates(d, eta, shuffle):
    rng = np.random.default_rng(d)
    # Tenths give many scores that are 0 but for rounding.
    X = rng.integers(-3, 4, size=(150, d)) / 10
    y = (X.sum(axis=1) + rng.normal(scale=0.1, size=150) > 0).astype(int)
    model = Perceptron(eta0=eta, max_iter=20, shuffle=shuffle).fit(X, y)
    order = np.random.default_rng(0) if shuffle else None
    steps = list(perceptron_steps(X, y, eta, 20, order))
    assert model.coef_[0].tolist() == steps[-1].w.tolist()
    assert model.intercept_[0] == steps[-1].b
    errors = np.reshape([step.error != 0 for step in steps], (-1, 150))
    assert model.mistakes_[0].tolist() == errors.sum(axis=1).tolist()
    assert [s.row for s in model.history_[0]] == [s.row for s in steps[:1000]]
