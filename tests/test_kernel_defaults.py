"""The kernel methods' defaults suit data in any units, from any origin."""

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from primer_lib.datasets import load_penguins
from primer_lib.kernel_approximation import RBFSampler
from primer_lib.kernel_ridge import KernelRidge
from primer_lib.svm import SVC, SVR

x = np.linspace(-1.7, 1.7, 100)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
TARGETS = np.sin(X[:, 0]) + X[:, 1] + RNG.normal(scale=0.1, size=60)
INDEFINITE = pytest.mark.filterwarnings("ignore:The kernel is not positive")


def outputs(model, rows):
    y = TARGETS > 0 if isinstance(model, SVC) else TARGETS
    model = clone(model).fit(rows[:40], y[:40])
    return getattr(model, "decision_function", model.predict)(rows[40:])


@INDEFINITE
@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_a_year_column_does_not_blind_a_classifier(kernel):
    rows = [[0, 2020], [1, 2020], [2, 2020], [3, 2021], [4, 2021]]
    y = [0, 0, 0, 1, 1]
    assert_array_equal(SVC(kernel=kernel).fit(rows, y).predict(rows), y)


@pytest.mark.parametrize(
    "settings", [{}, {"kernel": "poly"}, {"kernel": "poly", "degree": 2}]
)
def test_penguins_are_told_apart_beside_a_year(settings):
    penguins = load_penguins()
    bills = penguins.columns("bill_length_mm", "bill_depth_mm")
    rows = np.column_stack([bills, 2007 + np.arange(len(bills)) % 3])
    model = SVC(**settings).fit(rows[::2], penguins.target[::2])
    assert model.score(rows[1::2], penguins.target[1::2]) > 0.93


@INDEFINITE
@pytest.mark.parametrize(
    "model",
    [
        kind(kernel=kernel)
        for kind in (SVC, SVR, KernelRidge)
        for kernel in ("rbf", "poly", "sigmoid")
    ],
    ids=repr,
)
def test_no_columns_origin_matters_nor_a_unit_that_all_share(model):
    moved = 1000 * X + [2020, -5e6, 1.7e9]
    assert_allclose(outputs(model, moved), outputs(model, X), atol=5e-3)


def test_no_columns_origin_changes_the_random_waves():
    sampler = RBFSampler(gamma="scale", random_state=0)
    plain = sampler.fit(X).random_weights_
    assert_allclose(
        sampler.fit(np.add(X, [0, 50, 2020])).random_weights_, plain
    )


@pytest.mark.parametrize("model", [SVC(), SVR(), KernelRidge(kernel="poly")])
def test_a_large_constant_column_changes_nothing(model):
    padded = np.column_stack([X, np.full(60, 1e9 + 0.1)])
    assert_allclose(outputs(model, padded), outputs(model, X), atol=1e-8)


def test_scale_is_one_over_the_sum_of_the_variances():
    rows = X * [1, 2, 3] + [0, 50, 2020]
    by_hand = SVC(gamma=1 / rows[:40].var(axis=0).sum())
    assert_allclose(outputs(SVC(), rows), outputs(by_hand, rows), atol=1e-8)


def test_a_polynomial_with_a_given_gamma_is_the_textbooks():
    given = SVC(kernel="poly", gamma=0.2)
    by_hand = SVC(kernel=lambda A, B: (0.2 * A @ B.T) ** 3)
    assert_allclose(outputs(given, X + 1), outputs(by_hand, X + 1), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        kind(kernel=kernel)
        for kind in (SVR, KernelRidge)
        for kernel in ("linear", "rbf", "poly", lambda A, B: A @ B.T)
    ],
)
@pytest.mark.parametrize(
    ("unit", "origin"),
    [(1e5, 2e5), (0.01, 0), (1, 100), (1e-99, 0), (1e99, 0)],
)
def test_the_targets_unit_and_origin_do_not_matter(model, unit, origin):
    rows, y = x[:, None], unit * x + origin
    fitted = clone(model).fit(rows, y)
    assert fitted.score(rows, y) > 0.97
    plain = clone(model).fit(rows, x).predict(rows)
    assert_allclose((fitted.predict(rows) - origin) / unit, plain, atol=1e-6)


def test_smo_takes_the_same_steps_in_any_units():
    plain, large = (SVR(solver="smo").fit(X, u * TARGETS) for u in (1, 2**30))
    assert large.n_iter_ == plain.n_iter_
    assert_allclose(large.dual_objective_, 2**60 * plain.dual_objective_)


@pytest.mark.parametrize(
    "given", [{}, {"C": 40}, {"epsilon": 30}, {"C": 40, "epsilon": 30}]
)
def test_a_number_that_is_given_keeps_its_meaning(given):
    y = 100 * TARGETS + 500
    numbers = {"C": y.std(), "epsilon": y.std() / 10} | given
    ours = SVR(gamma=0.3, **given).fit(X, y)
    theirs = sklearn.svm.SVR(gamma=0.3, tol=1e-7, **numbers).fit(X, y)
    assert_allclose([ours.C_, ours.epsilon_], [theirs.C, theirs.epsilon])
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-2)
    assert_array_equal(ours.n_support_, theirs.n_support_)


def test_one_wild_target_does_not_widen_the_tube():
    y = np.where(np.arange(100) == 30, 99_999_999, x)
    assert SVR().fit(x[:, None], y).score(x[:, None], x) > 0.97


def test_a_target_that_is_mostly_zero_still_has_a_spread():
    y = 1e-3 * np.maximum(x - 1, 0)
    assert SVR().fit(x[:, None], y).epsilon_ == pytest.approx(y.std() / 10)


@pytest.mark.parametrize("name", ["C", "epsilon", "gamma"])
@pytest.mark.parametrize("value", ["wide", -1])
def test_a_bad_setting_is_named_as_it_was_given(name, value):
    with pytest.raises(ValueError, match=f"^{name}.* must .* got {value!r}"):
        SVR(**{name: value}).fit(X, 7 * TARGETS)
