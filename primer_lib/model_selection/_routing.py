"""Pass groups through scikit-learn's pipelines, searches and other wrappers.

scikit-learn calls this metadata routing. It is imported at the point of use,
since only scikit-learn's own objects need it.
"""

from typing import Any

from primer_lib.model_selection._rows import Rows


def fit_with_groups(model: Any, X: Rows, y: Rows, groups: Rows) -> Any:
    """Fit the model, with the groups if it, or a part of it, makes folds."""
    if groups is None:
        return model.fit(X, y)
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    try:
        wanted = get_routing_for_object(model).consumes("fit", ["groups"])
    except NotImplementedError:  # some wrappers, like AdaBoost, pass nothing on
        wanted = False
    if not wanted:
        return model.fit(X, y)
    with config_context(enable_metadata_routing=True):
        return model.fit(X, y, groups=groups)


def request_for_groups(splitter: Any) -> Any:
    """Return the note by which a splitter asks for the groups."""
    from sklearn.utils.metadata_routing import MetadataRequest

    request = MetadataRequest(owner=splitter)
    request.split.add_request(param="groups", alias=True)
    return request
