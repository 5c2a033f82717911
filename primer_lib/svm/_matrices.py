"""Kernel matrices that act like arrays without being stored whole."""

from functools import lru_cache
from typing import Any

import numpy as np

from primer_lib._typing import Floats, Integers
from primer_lib.kernels import (
    Kernel,
    evaluate,
    gram_matrix,
    kernel_sums,
    linear_kernel,
)

CACHE_BYTES = 400 * 2**20
SAMPLE_ROWS = 200
# The most numbers in a table of features that stands in for K.
LARGEST_FACTOR = 4_000_000
NOT_SEMIDEFINITE = (
    "The interior-point solver needs a positive semidefinite kernel, and on "
    "these rows this one is not. Use solver='smo'."
)


# What the solvers ask of K is len(K), K[i], K @ v, K.diagonal() and
# np.asarray(K). A symmetric array offers it all, and so does each class here.
KernelMatrix = Any


class LazyMatrix:
    """K[i, j] = kernel(xᵢ, xⱼ), whose entries are made when asked for."""

    def __init__(self, kernel: Kernel, X: Floats) -> None:
        self.kernel, self.X = kernel, X
        self._last_v, self._last_product = np.zeros((2, len(X)))

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, i: int | np.intp) -> Floats:
        return evaluate(self.kernel, self.X[i, None], self.X)[0]

    def __matmul__(self, v: Floats) -> Floats:
        X, change = self.X, v - self._last_v
        if self.kernel is linear_kernel:
            return X @ (v @ X)
        # A solver changes few entries of v between one product and the next.
        moved = np.flatnonzero(change)
        self._last_product += kernel_sums(
            self.kernel, X, X[moved], change[moved]
        )
        self._last_v = v.copy()
        return self._last_product.copy()

    def __array__(self, *_: Any, **__: Any) -> Floats:
        return gram_matrix(self.kernel, self.X)

    def diagonal(self) -> Floats:
        parts = np.array_split(np.arange(len(self)), -(-len(self) // 100))
        return np.concatenate([block(self, rows).diagonal() for rows in parts])


class CachedRows(LazyMatrix):
    """The same for a user's kernel, which may be slow: recent rows are kept."""

    def __init__(self, kernel: Kernel, X: Floats) -> None:
        super().__init__(kernel, X)
        cached = lru_cache(max(CACHE_BYTES // X[:, 0].nbytes, 2))
        self._row = cached(LazyMatrix(kernel, X).__getitem__)

    def __getitem__(self, i: int | np.intp) -> Floats:
        return self._row(int(i))


class Doubled:
    """The matrix [[K, K], [K, K]], for a problem that lists each row twice."""

    def __init__(self, K: KernelMatrix) -> None:
        self.K = K

    def __len__(self) -> int:
        return 2 * len(self.K)

    def __getitem__(self, i: int | np.intp) -> Floats:
        row = self.K[i % len(self.K)]
        return np.concatenate([row, row])

    def __matmul__(self, v: Floats) -> Floats:
        return np.tile(self.K @ v.reshape(2, -1).sum(axis=0), 2)

    def __array__(self, *_: Any, **__: Any) -> Floats:
        return np.tile(np.asarray(self.K), (2, 2))

    def diagonal(self) -> Floats:
        return np.tile(self.K.diagonal(), 2)


def undoubled(K: KernelMatrix) -> KernelMatrix:
    """Return K with each row listed once."""
    return K.K if isinstance(K, Doubled) else K


def block(K: KernelMatrix, rows: Integers) -> Floats:
    """Return K for these rows, and the same columns."""
    K = undoubled(K)
    rows = rows % len(K)
    if isinstance(K, LazyMatrix):
        return gram_matrix(K.kernel, K.X[rows])
    return K[np.ix_(rows, rows)]


def sample_rows(K: KernelMatrix) -> Integers:
    """Return at most `SAMPLE_ROWS` row numbers, evenly spaced."""
    n = len(undoubled(K))
    return np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).astype(int)


def plane_rows(K: KernelMatrix) -> Floats | None:
    """Return X, if K was made from it by the linear kernel."""
    once = undoubled(K)
    if isinstance(once, LazyMatrix) and once.kernel is linear_kernel:
        return once.X if once is K else np.vstack([once.X, once.X])
    return None


def few_features(K: KernelMatrix) -> Floats:
    """Return a narrow F with FFᵀ = K, by Cholesky's method with pivoting.

    Each new column of F accounts for the row of K that is worst explained so
    far. A polynomial or a wide RBF on a few features needs only a few.
    `numpy.linalg.LinAlgError` is raised if K needs too many.
    """
    if isinstance(K, Doubled):
        return np.tile(few_features(K.K), (2, 1))
    unexplained = np.array(K.diagonal())
    rounding = 1e-14 * np.abs(unexplained)
    F = np.zeros((len(K), LARGEST_FACTOR // len(K)), order="F")
    for rank in range(F.shape[1]):
        i = (unexplained - rounding).argmax()
        if unexplained[i] <= rounding[i]:
            break
        column = K[i] - F[:, :rank] @ F[i, :rank]
        F[:, rank] = column / np.sqrt(unexplained[i])
        unexplained -= F[:, rank] ** 2
    else:
        raise np.linalg.LinAlgError(
            f"On {len(K):,} rows the interior-point solver takes a kernel of "
            f"at most {F.shape[1]:,} features, and this one has more. Use "
            "solver='smo'."
        )
    rows = sample_rows(K)
    sample = block(K, rows)
    if np.abs(sample - F[rows] @ F[rows].T).max() > 1e-6 * np.abs(sample).max():
        raise np.linalg.LinAlgError(NOT_SEMIDEFINITE)
    return F[:, :rank]
