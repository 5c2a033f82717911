"""Features whose dot products come close to a kernel."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Transformer
from primer_lib._typing import ArrayLike, Floats, Labels, Seed
from primer_lib._validation import parameter, random_generator
from primer_lib.kernels import scaled_gamma

__all__ = ["RBFSampler"]

# Floats of this size are 1e-4 apart, so the cosine keeps only four digits.
_MAX_ANGLE = 1e12


@dataclass(eq=False, repr=False, kw_only=True)
class RBFSampler(Transformer):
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

    Differences from scikit-learn:
        `gamma="scale"` is scikit-learn's on centred columns. The output is
        float64. More than 2 GB of frequencies or of output is refused, and so
        is an angle above 1e12, whose cosine would be spoilt by rounding.
    """

    gamma: float | str = parameter(1.0, "[0, inf)", "scale")
    n_components: int = parameter(100, "1, 2, ...")
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Draw the frequencies and phases for X, of shape (n, d)."""
        X = self._training_rows(X)
        d, p = X.shape[1], int(self.n_components)
        valid.require_room(d, p, "Lower n_components")
        gamma = scaled_gamma(X) if self.gamma == "scale" else float(self.gamma)
        rng = random_generator(self.random_state)
        self.random_weights_ = np.sqrt(2 * gamma) * rng.normal(size=(d, p))
        self.random_offset_ = rng.uniform(0, 2 * np.pi, size=p)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return φ(x) for each row, of shape (n, p)."""
        X = self._query_rows(X)
        angles = _angles(X, self.random_weights_, self.random_offset_)
        return np.sqrt(2 / angles.shape[1]) * np.cos(angles)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the names "rbfsampler0", "rbfsampler1", and so on."""
        self._input_names(input_features)
        p = len(self.random_offset_)
        return np.array([f"rbfsampler{j}" for j in range(p)], dtype=object)


def _angles(X: Floats, frequencies: Floats, phases: Floats) -> Floats:
    """Return ω·x + β for each row and each frequency, of shape (n, p)."""
    valid.require_room(
        len(X), len(phases), "Lower n_components, or take fewer rows"
    )
    angles = X @ frequencies + phases
    if not (angles.min() >= -_MAX_ANGLE and angles.max() <= _MAX_ANGLE):
        raise ValueError(
            f"An angle ω·x is above {_MAX_ANGLE:g}, so rounding would spoil "
            "its cosine. Standardise the features, or lower gamma."
        )
    return angles
