"""Display the library's real source, so that the book cannot drift from it."""

import inspect
import itertools
import sys
import textwrap
from typing import Any

from IPython.display import display


def show_source(*definitions: Any) -> None:
    """Display the source of functions, classes or methods, highlighted."""
    if not definitions:
        raise ValueError("show_source needs a function, class or method.")
    by_home = itertools.groupby(definitions, key=_home)
    source = "\n\n".join(
        f"# In {home}\n"
        + "\n\n".join(textwrap.dedent(inspect.getsource(d)) for d in group)
        for home, group in by_home
    )
    # Markdown is the one output that both the site and Jupyter highlight.
    markdown = f"``````python\n{source}``````"
    display({"text/markdown": markdown, "text/plain": source}, raw=True)


def _home(definition: Any) -> str:
    """Return the public module that holds a definition, and its class."""
    module = definition.__module__.split("._")[0]
    if module == "primer_lib":  # a shared file, whose names a module offers
        name = definition.__qualname__.split(".")[0]
        offering = (
            public
            for public, loaded in sorted(sys.modules.items())
            if public.startswith("primer_lib.")
            and name in getattr(loaded, "__all__", ())
        )
        module = next(offering, module)
    classes = definition.__qualname__.split(".")[:-1]
    return ".".join([module, *classes])
