"""Train on standardised data, and then predict in the original units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from primer_lib._typing import Floats
from primer_lib.neural_network._layers import Layer


class Units(NamedTuple):
    """The mean μ and the standard deviation σ of each column of a table."""

    mean: Floats
    deviation: Floats

    @property
    def divisor(self) -> Floats:
        """σ, or infinity for a constant column, so that it has no say."""
        return np.where(self.deviation > 0, self.deviation, np.inf)

    def standardise(self, values: Floats) -> Floats:
        """Return (values − μ) / σ."""
        return (values - self.mean) / self.divisor


def absorb_units(layers: Sequence[Layer], x: Units, y: Units) -> None:
    """Change the layers in place, to read and predict the original units.

    Standardising is linear, and so is undoing it. So the first layer can take
    over the one, and the last layer the other.
    """
    W, b = layers[0]
    W /= x.divisor[:, None]
    b -= x.mean @ W
    W, b = layers[-1]
    W *= y.deviation
    b[:] = b * y.deviation + y.mean
