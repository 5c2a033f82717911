"""Store what a release writes: python tests/released/store_release.py NAME.

Run it on the release's own commit, with the repository's root as the working
folder. Later releases must open all of it, so never write a folder twice.
"""

import json
import pickle
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline

sys.path.insert(0, "tests")
from example_estimators import ESTIMATORS, name_of, query_methods
from public_names import public_names

from primer_lib import ensemble, linear_model, model_selection, svm
from primer_lib.course._commands import main
from primer_lib.impute import SimpleImputer
from primer_lib.kernel_ridge import KernelRidge
from primer_lib.losses import Huber
from primer_lib.neighbors import KNeighborsRegressor
from primer_lib.neural_network import MLPClassifier, MLPRegressor
from primer_lib.preprocessing import StandardScaler
from primer_lib.tree import DecisionTreeClassifier

# Settings that make an estimator keep something more, or something else.
EARLY = {"n_estimators": 20, "n_iter_no_change": 2, "random_state": 0}
NETWORK = {"early_stopping": True, "dropout": 0.1, "random_state": 0}
VARIANTS = [
    svm.SVC(kernel="linear"),
    svm.SVC(kernel="poly", degree=2, coef0=1.0),
    svm.SVC(kernel="sigmoid", gamma=0.01),
    svm.SVR(kernel="linear", C=3.0, epsilon=2.0),
    KernelRidge(kernel="rbf"),
    KernelRidge(kernel="rbf", gamma=0.5, fit_intercept=True),
    KNeighborsRegressor(3, weights="distance", p=1),
    DecisionTreeClassifier(criterion="entropy", ccp_alpha=0.02),
    ensemble.RandomForestRegressor(20, oob_score=True, random_state=0),
    ensemble.GradientBoostingClassifier(**EARLY),
    ensemble.GradientBoostingRegressor(**EARLY),
    MLPClassifier((8, 4), activation="tanh", **NETWORK),
    MLPRegressor((8, 4), **NETWORK),
    linear_model.GradientDescentRegressor(loss=Huber(), max_iter=50),
    make_pipeline(SimpleImputer(), StandardScaler(), svm.SVC()),
    model_selection.GridSearchCV(
        make_pipeline(StandardScaler(), svm.SVR()),
        {"svr__C": [1.0, 10.0]},
        scoring="neg_mean_squared_error",
        cv=model_selection.KFold(3),
    ),
    model_selection.GridSearchCV(
        svm.SVC(),
        {"C": [1.0, 10.0]},
        scoring="balanced_accuracy",
        cv=model_selection.StratifiedKFold(3, shuffle=True, random_state=0),
    ),
]


def fitted_examples():
    """Yield a name, and a model with its data and each method's output."""
    rng = np.random.default_rng(0)
    # Away from the origin and from unit size, so that a changed default shows.
    X, queries = np.split(rng.normal(size=(75, 3)) * [1, 2, 3] + 5, [60])
    numbers = 40 * X[:, 0] - 10 * X[:, 1] + rng.normal(size=60) + 300
    rank = numbers.argsort().argsort()
    labels = {
        "two classes": np.array(["no", "yes"])[rank // 30],
        "three classes": np.array([3, 8, 9])[rank // 20],
    }
    for count, model in enumerate([*ESTIMATORS, *VARIANTS]):
        needs_labels = is_classifier(model) or name_of(model) == "SelectKBest"
        targets = labels if needs_labels else {"numbers": numbers}
        for kind, y in targets.items():
            columns = ["a", "b", "c"] if count % 2 else None
            rows, new = (
                pd.DataFrame(part, columns=columns) if columns else part
                for part in (X, queries)
            )
            try:
                model.fit(rows, y)
            except ValueError:
                if kind != "three classes":
                    raise
                continue  # this classifier takes two classes only
            outputs = {m.__name__: m(new) for m in query_methods(model)}
            example = {"X": X, "y": y, "queries": queries, "columns": columns}
            example |= {"outputs": outputs, "pickle": pickle.dumps(model)}
            yield f"{count:02} {name_of(model)}, {kind}", example


def store(folder):
    folder.mkdir()
    lines = (
        f"{json.dumps(k)}: {json.dumps(v)}" for k, v in public_names().items()
    )
    (folder / "names.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    packed = {"mode": "x", "compression": zipfile.ZIP_LZMA}
    with zipfile.ZipFile(folder / "estimators.zip", **packed) as archive:
        for name, example in fitted_examples():
            archive.writestr(f"{name}.pkl", pickle.dumps(example))
    with (
        zipfile.ZipFile(folder / "notebooks.zip", **packed) as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        main(["notebooks", scratch])
        for path in sorted(Path(scratch).iterdir()):
            archive.write(path, path.name)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    store(Path(__file__).with_name(sys.argv[1]))
