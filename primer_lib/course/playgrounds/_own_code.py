"""Run the reader's version of a printed function in place of the library's."""

import ast
import contextlib
import inspect
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib import (
    activations,
    cluster,
    decomposition,
    ensemble,
    gaussian_process,
    kernels,
    linear_model,
    mixture,
    naive_bayes,
    neighbors,
)
from primer_lib import discriminant_analysis as lda
from primer_lib import tree as trees
from primer_lib._typing import Floats, Integers
from primer_lib.course import _reader_code
from primer_lib.course._feedback import wrong_shape
from primer_lib.linear_model import _elastic_net, _perceptron
from primer_lib.svm._estimators import _KernelMachine
from primer_lib.tree._builder import Classes, Cuts, Level, Scorer

SWEEPS = 300


@dataclass(frozen=True, eq=False)
class Listing:
    """A printed function or class, and an edit to try on it.

    Attributes:
        idea: What the edit does.
        swaps: The edit, as old text and new.
        detour: Where the library takes a fast route past the function: the
            owner and name of that route, and a plain one to use instead.
        note: What the reader should know about the detour.
    """

    definition: Any
    idea: str
    swaps: Mapping[str, str]
    detour: tuple[Any, str, Any] | None = None
    note: str = ""


def _score_cuts_by_gini(criterion: Classes, level: Level) -> Scorer:
    counts = criterion.counts(level)
    labels = level.by_sample(criterion.y.take(level.rows))

    def cost(part: Floats) -> Floats:
        rows = part.reshape(-1, criterion.K)
        sizes = rows.sum(axis=1)
        impurity = trees.gini(np.where(sizes[:, None] > 0, rows, 1))
        return (sizes * impurity).reshape(part.shape[:-1])

    def gains(samples: Integers, cuts: Cuts) -> Floats:
        is_class = labels.take(samples) == np.arange(criterion.K)[:, None, None]
        right = cuts.sum_onwards(is_class * level.weights_of(samples))
        right = np.moveaxis(right, 0, -1).astype(float)
        whole = counts[cuts.spread(cuts.nodes)]
        return cost(whole) - cost(whole - right) - cost(right)

    return Scorer(gains, 1.0, 1e-12 * level.W)


def _sweep_plainly(
    X: Floats, y: Floats, l1: float, l2: float, w: Floats, *_: Any, **__: Any
) -> tuple[Floats, int]:
    for _sweep in range(SWEEPS):
        w = _elastic_net.coordinate_sweep(X, y, w, l1, l2)
    return w, SWEEPS


def _follow_every_step(
    X: Floats, y: Integers, eta: float, max_epochs: int, rng: Any, _: Any
) -> tuple[Floats, float, Integers]:
    mistakes, step = Counter[int](), None
    for step in _perceptron.perceptron_steps(X, y, eta, max_epochs, rng) or ():
        if not isinstance(step, _perceptron.PerceptronStep):
            break
        mistakes[step.epoch] += step.error != 0
    if not isinstance(step, _perceptron.PerceptronStep):
        raise TypeError(
            "perceptron_steps must yield a PerceptronStep for each row that it "
            "visits."
        )
    valid.unless_overflowed(np.append(step.w, step.b), "perceptron's weights")
    return step.w, step.b, np.array(list(mistakes.values()))


def _assume_no_plane(machine: _KernelMachine, _X: Floats) -> None:
    machine._kernel = lambda X, Z: kernels.linear_kernel(X, Z)
    machine._is_linear, machine._origin = False, 0.0


_DISTANCES = "scaled_squared_distances(X, Z, gamma)"
_LISTINGS = [
    Listing(
        linear_model.least_squares,
        "Forget the bias",
        {"float(y_mean - w @ x_mean)": "0.0"},
    ),
    Listing(
        linear_model.descend_one_epoch,
        "Let every point pull equally hard",
        {"X_batch.T @ slopes": "X_batch.T @ np.sign(slopes)"},
    ),
    Listing(
        linear_model.ridge_solution,
        "Make each power pay ten times as much as the last",
        {"np.eye(d)": "np.diag(10.0 ** np.arange(d))"},
    ),
    Listing(
        linear_model.soft_threshold,
        "Drop the small weights, and leave the others unshrunk",
        {"z - shrinkage": "z * (z != shrinkage)"},
        (_elastic_net, "_solve", _sweep_plainly),
        f"With your code the fit is {SWEEPS} plain sweeps, without the "
        "library's exact finish, so it may stop short of the minimum.",
    ),
    Listing(
        linear_model.logistic_objective,
        "Make each point of the second class count ten times",
        {
            "loss.value(y, z)": "((1 + 9 * y) * loss.value(y, z))",
            "loss.gradient(y, z)": "(1 + 9 * y) * loss.gradient(y, z)",
        },
    ),
    Listing(
        linear_model.softmax_objective,
        "Make each point of the second class count ten times",
        {
            "loss.value(Y, Z)": "((1 + 9 * Y[:, 1]) * loss.value(Y, Z))",
            "loss.gradient(Y, Z)": "(1 + 9 * Y[:, [1]]) * loss.gradient(Y, Z)",
        },
    ),
    Listing(
        linear_model.perceptron_steps,
        "Never move the bias",
        {"b = b + eta * error": "b = 0.0"},
        (_perceptron, "_train", _follow_every_step),
        "Here your function makes every update, in place of the fast twin.",
    ),
    Listing(
        neighbors.minkowski_distance,
        "Count a gap in the second feature five times",
        {"np.abs(a - b)": "np.abs(a - b) * [1, 5]"},
        (neighbors, "fast_nearest_neighbors", neighbors.nearest_neighbors),
        "With your code every distance is computed, which is slower.",
    ),
    Listing(
        neighbors.weighted_mean,
        "Take the median of the neighbours",
        {
            "np.sum(weights * targets, axis=1) / np.sum(weights, axis=1)": (
                "np.median(targets, axis=1)"
            )
        },
    ),
    Listing(
        trees.gini,
        "Judge a node by the share of its rows that it gets wrong",
        {"np.sum(p * (1 - p), axis=-1)": "1 - p.max(axis=-1)"},
        (Classes, "scorer", _score_cuts_by_gini),
        "Here your function scores every cut, in place of the fast twin.",
    ),
    Listing(
        trees.variance_reduction,
        "Favour cuts that split off few points",
        {"S * S * balance": "S * S * balance**3"},
    ),
    Listing(
        ensemble.bootstrap_counts,
        "Give each tree only five points",
        {"size=n": "size=5"},
    ),
    Listing(
        ensemble.newton_leaves,
        "Move every leaf by the same amount, the way that it is pulled",
        {"pull / np.where(bend <= 1e-150, np.inf, bend)": "np.sign(pull)"},
    ),
    Listing(
        activations.Tanh,
        "Remove the bend, so that every unit is linear",
        {"np.tanh(z)": "z", "1 - a**2": "np.ones_like(a)"},
    ),
    Listing(
        activations.ReLU,
        "Let a fifth of each negative score leak through",
        {
            "np.maximum(z, 0.0)": "np.maximum(0.2 * z, z)",
            "(a > 0).astype(float)": "np.where(a > 0, 1.0, 0.2)",
        },
    ),
    Listing(
        lda.discriminants,
        "Take each class to be twenty times as common as the last",
        {"np.log(priors)": "np.log(20.0 ** np.arange(len(priors)))"},
    ),
    Listing(
        kernels.linear_kernel,
        "Square every feature first",
        {"X @ (X if": "X**2 @ (X if", "else Z).T": "else Z).T**2"},
        (_KernelMachine, "_choose_kernel", _assume_no_plane),
    ),
    Listing(
        kernels.polynomial_kernel,
        "Keep only the highest power",
        {"Z.T + coef0": "Z.T"},
    ),
    Listing(
        kernels.rbf_kernel,
        "Use the distance, and not its square",
        {_DISTANCES: f"np.sqrt({_DISTANCES})"},
    ),
    Listing(
        naive_bayes.gaussian_scores,
        "Ignore the second feature",
        {"@ (1 / variance)": "@ ([1, 0] / variance)"},
    ),
    Listing(
        decomposition.principal_axes,
        "Forget to centre",
        {"np.linalg.eigh(covariance)": "np.linalg.eigh(X.T @ X / len(X))"},
    ),
    Listing(
        cluster.cluster_means,
        "Move each centre only half of the way",
        {"return means": "return (centres + means) / 2"},
    ),
    Listing(
        mixture.m_step,
        "Make every component round",
        {"np.maximum(variances, floor)": "max(variances.mean(), floor)"},
    ),
    Listing(
        gaussian_process.posterior,
        "Let the points tell us nothing about the band",
        {"prior - np.sum(V**2, axis=0)": "prior"},
    ),
]
LISTINGS = {each.definition.__name__: each for each in _LISTINGS}


@cache
def described(name: str) -> dict[str, str]:
    """Return a listing's source, without its decorators, and its edit."""
    listing = LISTINGS[name]
    lines = inspect.getsource(listing.definition).splitlines(keepends=True)
    decorators = {
        line
        for node in ast.walk(ast.parse("".join(lines)))
        for each in getattr(node, "decorator_list", [])
        for line in range(each.lineno - 1, each.end_lineno)
    }
    source = "".join(x for i, x in enumerate(lines) if i not in decorators)
    edited = source
    for old, new in listing.swaps.items():
        before, _, after = edited.rpartition(old)  # past any docstring
        edited = before + new + after
    return {
        "name": name,
        "source": source,
        "edited": edited,
        "idea": listing.idea,
        "note": listing.note,
    }


@contextlib.contextmanager
def own_code(name: str, source: str) -> Iterator[None]:
    """Make the library call your version of a function, inside a `with`.

    Args:
        name: A function or class that a playground lets you edit.
        source: Code that defines it. It sees the names of the library's file.
    """
    valid.choice("name", name, LISTINGS)
    original, detour = LISTINGS[name].definition, LISTINGS[name].detour
    namespace = vars(sys.modules[original.__module__]).copy()
    del namespace[name]
    _reader_code.run(source, namespace)
    own = _reader_code.defined(name, namespace)
    calls: deque[tuple[tuple, dict, Any]] = deque(maxlen=1)

    def watched(*given: Any, **named: Any) -> Any:
        result = own(*given, **named)
        calls.append((given, named, result))
        return result

    swaps: list[tuple[Any, str, Any]]
    if inspect.isclass(original):
        methods = "value", "derivative"
        swaps = [(original, each, getattr(own, each)) for each in methods]
    else:
        swaps = [
            (module, name, watched)
            for title, module in sys.modules.items()
            if title.startswith("primer_lib.")
            and vars(module).get(name) is original
        ]
    with contextlib.ExitStack() as undo:
        for owner, attribute, new in [*swaps, *filter(None, [detour])]:
            undo.callback(setattr, owner, attribute, getattr(owner, attribute))
            setattr(owner, attribute, new)
        try:
            yield
        except Exception as error:
            undo.close()
            if calls and not _reader_code.line_of(error):
                _explain(error, original, *calls[0])
            raise


def _explain(
    error: Exception, original: Callable, given: tuple, named: dict, result: Any
) -> None:
    """Note a result of the wrong form, which fails only in later code."""
    arguments = inspect.signature(original).bind(*given, **named).arguments
    shapes = ", ".join(
        f"{name} of shape {value.shape}"
        for name, value in arguments.items()
        if isinstance(value, np.ndarray)
    )
    expected = original(*given, **named)
    if not inspect.isgenerator(expected) and (
        fault := wrong_shape(result, expected)
    ):
        error.add_note(
            f"Your function was given {shapes or 'numbers'}. {fault}"
        )
