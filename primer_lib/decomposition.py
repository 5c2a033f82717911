"""Principal components: the directions in which a table varies most."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Transformer
from primer_lib._linalg import CUTOFF, mean_and_products
from primer_lib._numerics import ROUNDING, centre, norm
from primer_lib._typing import ArrayLike, Floats, Labels
from primer_lib._validation import checked, parameter
from primer_lib.kernels import require_symmetric

__all__ = [
    "PCA",
    "axes_by_dot_products",
    "axes_by_svd",
    "kernel_pca",
    "principal_axes",
]

# An eigenvalue below this share of the largest is found again by the SVD.
_FAINT = 1e-5
# Entries whose sizes differ by less than this share are equally large.
_TIE = 1e-6
# Rounding leaves ‖Σv − λv‖ at nearly this share of the largest eigenvalue.
_RESIDUAL = 1e-14


def _require_axes(X: Floats, k: int = 1) -> None:
    _require_size(valid.learnable("X", X), k)


def _require_size(X: Floats, k: float) -> None:
    if len(X) == 1:
        raise ValueError("A variance needs two rows; got 1 sample.")
    if k > min(X.shape):
        raise ValueError(
            f"There cannot be {k} components: n_components is at most "
            f"{min(X.shape)}, the lesser of n_samples and n_features."
        )


@checked(_require_axes, X="n d")
def principal_axes(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean (d,), the variances (d,) and the axes as rows (d, d).

    The axes are the eigenvectors of the covariance, from the widest down.
    """
    mean, products = mean_and_products(X)  # products is centred.T @ centred
    covariance = products / (len(X) - 1)
    variances, V = np.linalg.eigh(covariance)  # from the narrowest up
    return mean, variances[::-1].clip(0), V.T[::-1]


@checked(_require_axes, X="n d")
def axes_by_svd(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean, and min(n, d) variances and axes, from X − x̄ = USVᵀ."""
    centred, mean = centre(X)
    _, s, Vt = np.linalg.svd(centred, full_matrices=False)
    return mean, s**2 / (len(X) - 1), Vt


@checked(_require_axes, X="n d", k="1, 2, ...")
def axes_by_dot_products(X: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Return the mean, n variances and k axes, from the rows' dot products."""
    centred, mean = centre(X)
    values, U = np.linalg.eigh(centred @ centred.T)
    values, U = values[::-1].clip(0), U[:, ::-1][:, :k]
    V, _ = np.linalg.qr(centred.T @ U)  # gives each column length 1
    return mean, values / (len(X) - 1), V.T


@checked(require_symmetric, K="n n", k="1, 2, ...", K_new="m n")
def kernel_pca(K: Floats, k: int, K_new: Floats | None = None) -> Floats:
    """Return the first k coordinates, (m, k), in a kernel's feature space.

    K, of shape (n, n), is the kernel on the training rows, and K_new, (m, n),
    is the kernel between new points and those rows. It defaults to K.
    """
    K_new = K if K_new is None else K_new
    G = K - K.mean(axis=1)[:, None] - K.mean(axis=0) + K.mean()
    G_new = K_new - K_new.mean(axis=1)[:, None] - K.mean(axis=0) + K.mean()
    values, U = np.linalg.eigh(G)  # from the smallest up
    _require_variance(values, K, k)
    values, U = values[::-1][:k], _fix_signs(U.T[::-1][:k]).T
    return G_new @ U / np.sqrt(values)


def _count_or_share(name: str, value: Any) -> Any:
    if isinstance(value, Integral):
        return valid.integer(name, value)
    return valid.number(f"{name}, unless an integer,", value, "(0, 1)")


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """Describe each row by its coordinates along the k widest directions.

    With those directions as the columns of V::

        z = Vᵀ(x − x̄),    and back again    x̂ = x̄ + Vz

    The features' units choose the directions, so standardise those that differ.
    Directions of equal variance are not unique, and rounding picks among them.

    Args:
        n_components: k; or a share between 0 and 1, for the fewest that hold
            more than that much of the variance. None keeps min(n, d).
        whiten: Whether to scale each coordinate to variance 1. One that does
            not vary becomes 0.

    Attributes:
        components_: Vᵀ, of shape (k, d). Each row's largest entry is positive.
        explained_variance_: The variance along each, of shape (k,).
        explained_variance_ratio_: Its share of the total, of shape (k,).
        singular_values_: Those of the centred X, of shape (k,).
        mean_: x̄, of shape (d,).
        n_components_: k.

    Differences from scikit-learn:
        It is never approximate, so there is no `svd_solver` or `random_state`.
        On a table that is both long and wide it is slower, unless a few
        components are wanted and they stand out from the rest. There is no
        `score`, `noise_variance_` or "mle". A variance is 0 if rounding X could
        have caused it, or if it is below 1e-24 of the largest. Of entries that
        tie for largest, the first sets the sign.
    """

    n_components: float | None = parameter(None, _count_or_share)
    _: KW_ONLY
    whiten: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the directions of X, of shape (n, d); y is ignored."""
        X = self._training_rows(X)
        _require_size(X, self.n_components or 1)
        mean, variances, Vt = self._axes(X)
        total, k = variances.sum(), self._kept(variances)
        variances, Vt = _without_rounding(mean, variances[: len(Vt)], Vt)
        self.mean_, self.n_components_ = mean, k
        self.components_ = _fix_signs(Vt[:k])
        self.explained_variance_ = variances[:k]
        self.explained_variance_ratio_ = variances[:k] / (total or 1)
        self.singular_values_ = np.sqrt((len(X) - 1) * variances[:k])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the coordinates z of each row, of shape (m, k)."""
        Z = (self._query_rows(X) - self.mean_) @ self.components_.T
        if not self.whiten:
            return Z
        deviations = np.sqrt(self.explained_variance_)
        return Z / np.where(deviations > 0, deviations, np.inf)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Rebuild rows, of shape (m, d), from coordinates of shape (m, k)."""
        self._require_fit()
        Z = valid.table("X", X)
        if Z.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {Z.shape[1]} columns, but there are "
                f"{self.n_components_} components."
            )
        if self.whiten:
            Z = Z * np.sqrt(self.explained_variance_)
        return self.mean_ + Z @ self.components_

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return pca0, pca1, and so on."""
        self._input_names(input_features)
        return np.array([f"pca{j}" for j in range(self.n_components_)], object)

    def _axes(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Take the quickest route that leaves the kept variances accurate."""
        k = int(self.n_components or 0)  # 0 unless a count was given
        if k and (found := _axes_by_iteration(X, k)):
            return found
        if is_tall := len(X) > X.shape[1]:
            mean, variances, Vt = principal_axes(X)
        elif k:
            mean, variances, Vt = axes_by_dot_products(X, k)
        else:
            return axes_by_svd(X)
        faint = variances <= _FAINT * variances[0]
        if not faint[self._kept(variances) - 1]:
            return mean, variances, Vt
        if not is_tall:
            return axes_by_svd(X)
        suspects = X[:, X[0] == X[-1]]  # only these columns can be constant
        if faint.sum() == np.all(suspects == suspects[0], axis=0).sum():
            variances[faint] = 0  # the constant columns explain them all
        else:  # these axes span the right space, but are mixed up within it
            _, variances[faint], turn = axes_by_svd((X - mean) @ Vt[faint].T)
            Vt[faint] = turn @ Vt[faint]
        return mean, variances, Vt

    def _kept(self, variances: Floats) -> int:
        wanted = self.n_components or len(variances)
        if wanted >= 1:
            return int(wanted)
        held = np.cumsum(variances)
        return int(np.argmax(held > wanted * held[-1])) + 1


def _axes_by_iteration(
    X: Floats, k: int
) -> tuple[Floats, Floats, Floats] | None:
    """Return the mean, k variances and the rest's sum, and k axes, if quick.

    This is a block Krylov method. It takes the best axes within a small basis,
    and widens the basis by their residuals Σv − λv, until those are rounding.
    """
    short, long = sorted(X.shape)
    # So many steps take about as long as finding every axis would.
    steps = int(short / (4 + long / short / 3) / max(k, 8))
    if steps < 8:
        return None
    centred, mean = centre(X)
    # A common seed might have made X too, and so start at right angles to it.
    block = centred.T @ np.random.default_rng(8_675_309).random((len(X), k))
    basis = images = np.empty((X.shape[1], 0))
    for step in range(steps + 1):
        for _ in range(2):  # the second round removes the first's rounding
            block, _ = np.linalg.qr(block - basis @ (basis.T @ block))
        basis = np.hstack([basis, block])
        images = np.hstack([images, (block.T @ centred.T @ centred).T])
        values, W = np.linalg.eigh(basis.T @ images)
        values, W = values[::-1][:k], W[:, ::-1][:, :k]
        V = basis @ W
        block = images @ W - values * V
        error = norm(block).max()
        if error <= _RESIDUAL * values[0]:
            break
        # The digits come ever faster. Give up once they are behind that pace.
        if step and error > _RESIDUAL ** ((step / steps) ** 2) * values[0]:
            return None
    if values[-1] <= _FAINT * values[0]:
        return None
    rest = np.linalg.norm(centred) ** 2 - values.sum()
    return mean, np.append(values, max(rest, 0)) / (len(X) - 1), V.T


def _without_rounding(
    mean: Floats, variances: Floats, Vt: Floats
) -> tuple[Floats, Floats]:
    """Zero each variance that may be rounding error, and put its axis last."""
    # A column is rounded in proportion to its mean, unless it is constant.
    errors = np.minimum(ROUNDING * np.abs(mean), 2 * np.sqrt(variances @ Vt**2))
    floors = np.maximum(np.abs(Vt) @ errors, CUTOFF * np.sqrt(variances[0]))
    variances = np.where(variances > floors**2, variances, 0)
    order = np.argsort(-variances, kind="stable")
    return variances[order], Vt[order]


def _fix_signs(rows: Floats) -> Floats:
    """Flip each row, if need be, so that its largest entry is positive."""
    sizes = np.abs(rows)
    is_largest = sizes >= (1 - _TIE) * sizes.max(axis=1, keepdims=True)
    first = rows[np.arange(len(rows)), is_largest.argmax(axis=1)]
    return rows * np.sign(first)[:, None]


def _require_variance(values: Floats, K: Floats, k: int) -> None:
    found = np.sum(values > CUTOFF * len(K) * np.abs(K).max())
    if found < k:
        raise ValueError(
            f"k is {k}, but K has {found} direction(s) whose variance is more "
            "than rounding error. Lower k, or, if the rows lie far from the "
            "origin, centre them before computing K."
        )
