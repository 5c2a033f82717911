"""For the comparisons that depend on which scikit-learn is installed."""

import sklearn


def sklearn_is_before(*version):
    installed = sklearn.__version__.split(".")[: len(version)]
    return tuple(map(int, installed)) < version
