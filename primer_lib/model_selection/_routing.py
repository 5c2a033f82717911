"""Pass groups through scikit-learn's pipelines, searches and other wrappers.

scikit-learn calls this metadata routing. It is imported where it is used,
since only scikit-learn's own objects lead here.
"""

from typing import Any


def request_for_groups(splitter: Any) -> Any:
    """Return the note by which a splitter asks for the groups."""
    from sklearn.utils.metadata_routing import MetadataRequest

    request = MetadataRequest(owner=splitter)
    request.split.add_request(param="groups", alias=True)
    return request
