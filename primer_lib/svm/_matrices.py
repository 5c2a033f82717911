"""Kernel matrices that act like arrays without being stored whole."""

from functools import lru_cache
from typing import Any

import numpy as np

from primer_lib._typing import Floats, Integers
from primer_lib.kernels import (
    Kernel,
    evaluate,
    kernel_sums,
    linear_kernel,
    row_maker,
)

CACHE_BYTES = 400 * 2**20
# SMO never asks for most rows, so only a small K is worth making whole.
MOST_ROWS_STORED_WHOLE = 500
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


class CachedRows:
    """K[i, j] = kernel(xᵢ, xⱼ). Rows are made on demand; recent ones stay."""

    def __init__(self, kernel: Kernel, X: Floats) -> None:
        self.kernel, self.X = kernel, X
        self._capacity = max(CACHE_BYTES // X[:, 0].nbytes, 2)
        self._row = lru_cache(self._capacity)(row_maker(kernel, X))
        self._last_v, self._last_product = np.zeros((2, len(X)))

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, i: int | np.intp) -> Floats:
        return self._row(int(i))

    def __matmul__(self, v: Floats) -> Floats:
        # The offset and both objectives all ask for the same product.
        if not np.array_equal(v, self._last_v):
            self._last_v, self._last_product = v.copy(), self._product(v)
        return self._last_product.copy()

    def _product(self, v: Floats) -> Floats:
        used = np.flatnonzero(v)
        if len(used) > self._capacity:
            return kernel_sums(self.kernel, self.X, self.X[used], v[used])
        # These are the rows that SMO moved, so most are still in the cache.
        product = np.zeros(len(self))
        for i, weight in zip(used.tolist(), v[used].tolist(), strict=True):
            product += weight * self._row(i)
        return product

    def __array__(self, *_: Any, **__: Any) -> Floats:
        return evaluate(self.kernel, self.X, self.X)

    def diagonal(self) -> Floats:
        blocks = np.array_split(self.X, -(-len(self) // 100))
        return np.concatenate(
            [evaluate(self.kernel, rows, rows).diagonal() for rows in blocks]
        )


class DotProducts(CachedRows):
    """K = XXᵀ, which multiplies a vector quickest as X(Xᵀv)."""

    def __init__(self, X: Floats) -> None:
        super().__init__(linear_kernel, X)
        # The plain product, without a kernel's checks of X for every row.
        self._row = lru_cache(self._capacity)(lambda i: X @ X[i])

    def _product(self, v: Floats) -> Floats:
        return self.X @ (v @ self.X)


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


def sample_rows(n: int) -> Integers:
    """Return at most `SAMPLE_ROWS` of n row numbers, evenly spaced."""
    return np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).astype(int)


def sample_block(K: KernelMatrix) -> Floats:
    """Return K for a sample of its rows."""
    if isinstance(K, Doubled):
        return sample_block(K.K)
    rows = sample_rows(len(K))
    if isinstance(K, CachedRows):
        return evaluate(K.kernel, K.X[rows], K.X[rows])
    return np.asarray(K)[np.ix_(rows, rows)]


def plane_rows(K: KernelMatrix) -> Floats | None:
    """Return X, if K was made from it by the linear kernel."""
    if isinstance(K, Doubled):
        X = plane_rows(K.K)
        return None if X is None else np.vstack([X, X])
    return K.X if isinstance(K, DotProducts) else None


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
    block, sample = sample_block(K), F[sample_rows(len(K))]
    if np.abs(block - sample @ sample.T).max() > 1e-6 * np.abs(block).max():
        raise np.linalg.LinAlgError(NOT_SEMIDEFINITE)
    return F[:, :rank]


def kernel_matrix(kernel: Kernel, X: Floats) -> KernelMatrix:
    """Return K for the rows of X: an array if it is small and not a plane's."""
    if kernel is linear_kernel:
        return DotProducts(X)
    rows = CachedRows(kernel, X)
    return np.asarray(rows) if len(X) <= MOST_ROWS_STORED_WHOLE else rows
