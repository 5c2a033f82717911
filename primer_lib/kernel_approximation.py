"""Features whose dot products come close to a kernel."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from primer_lib._base import Estimator
from primer_lib._kernel_inputs import scaled_gamma
from primer_lib._parameters import (
    random_generator,
    require_choice,
    require_integer,
    require_number,
)
from primer_lib._typing import Floats, Seed

__all__ = ["RBFSampler"]

_MAX_BYTES = 2_000_000_000
# Floats of this size are 1e-4 apart, so the cosine keeps only four digits.
_MAX_ANGLE = 1e12


class RBFSampler(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Random Fourier features, which approximate the RBF kernel.

    With p frequencies ω, whose entries are Gaussian with variance 2 gamma,
    and p phases β, uniform between 0 and 2π::

        φⱼ(x) = √(2/p) cos(ωⱼ·x + βⱼ)

    Then φ(x)·φ(z) has the mean exp(−gamma ‖x − z‖²), and a standard
    deviation of at most 1/√p.

    Args:
        gamma: The kernel's parameter, or "scale" for 1 / Σⱼ Var(xⱼ).
        n_components: p, the number of features to make.
        random_state: A seed or a generator.

    Attributes:
        random_weights_: The frequencies, as columns, of shape (d, p).
        random_offset_: The phases, of shape (p,).
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        `gamma="scale"` is scikit-learn's on centred columns. The output is
        float64. More than 2 GB of frequencies or of output is refused, and so
        is an angle above 1e12, whose cosine would be spoilt by rounding.
    """

    def __init__(
        self,
        *,
        gamma: float | str = 1.0,
        n_components: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.gamma = gamma
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Draw the frequencies and phases for X, of shape (n, d)."""
        X = self._training_rows(X)
        d, p = X.shape[1], self.n_components
        require_integer("n_components", p)
        _require_room(d, p)
        gamma = _checked_gamma(self.gamma, X)
        rng = random_generator(self.random_state)
        self.random_weights_ = np.sqrt(2 * gamma) * rng.normal(size=(d, p))
        self.random_offset_ = rng.uniform(0, 2 * np.pi, size=p)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return φ(x) for each row, of shape (n, p)."""
        X = self._query_rows(X)
        angles = _angles(X, self.random_weights_, self.random_offset_)
        return np.sqrt(2 / angles.shape[1]) * np.cos(angles)

    @property
    def _n_features_out(self) -> int:
        return len(self.random_offset_)


def _angles(X: Floats, frequencies: Floats, phases: Floats) -> Floats:
    """Return ω·x + β for each row and each frequency, of shape (n, p)."""
    _require_room(len(X), len(phases))
    with np.errstate(over="ignore", invalid="ignore"):
        angles = X @ frequencies + phases
    if not (angles.min() >= -_MAX_ANGLE and angles.max() <= _MAX_ANGLE):
        raise ValueError(
            f"An angle ω·x is above {_MAX_ANGLE:g}, so rounding would spoil "
            "its cosine. Standardise the features, or lower gamma."
        )
    return angles


def _checked_gamma(gamma: float | str, X: Floats) -> float:
    if not isinstance(gamma, str):
        require_number("gamma", gamma, "[0, inf)")
        return float(gamma)
    require_choice("gamma", gamma, ["scale"])
    return scaled_gamma(X)


def _require_room(n_rows: int, n_components: int) -> None:
    if 8 * n_rows * int(n_components) > _MAX_BYTES:
        raise ValueError(
            f"A table of {n_rows:,} by {n_components:,} is over the limit of "
            f"{_MAX_BYTES / 1e9:g} GB. Lower n_components, or transform fewer "
            "rows at a time."
        )
