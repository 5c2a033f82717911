"""Describe the public names, in a form that a later release can be held to."""

import importlib
import inspect
import pkgutil

import primer_lib


def arguments(function):
    """Return the names of those that can go by position, and of the rest."""
    try:
        given = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # a constant
        return [[], []]
    named_only = [p.name for p in given if p.kind is p.KEYWORD_ONLY]
    return [[p.name for p in given if p.name not in named_only], named_only]


def public_names():
    """Return each name's arguments and home: the module that a pickle names."""
    found = {}
    for module in pkgutil.walk_packages(primer_lib.__path__, "primer_lib."):
        if "._" in module.name or ".exercises" in module.name:
            continue
        loaded = importlib.import_module(module.name)
        for name in loaded.__all__:
            value = getattr(loaded, name)
            home = getattr(value, "__module__", None)
            found[f"{module.name}.{name}"] = [*arguments(value), home]
            for method in dir(value) if inspect.isclass(value) else []:
                member = getattr(value, method)
                member = getattr(member, "fget", member)
                owner = getattr(member, "__module__", None) or ""
                if method[0] != "_" and owner.startswith("primer_lib"):
                    key = f"{module.name}.{name}.{method}"
                    found[key] = [*arguments(member), None]
    return found
