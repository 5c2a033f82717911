"""Names for the kinds of array that the library passes around."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]
Labels = NDArray[Any]
Seed = int | np.random.Generator | np.random.RandomState | None
# Anything with rows. It is never converted, so that text, NaN and column
# names reach a pipeline as they are.
Rows = Any
