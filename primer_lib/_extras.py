"""Say which extra to install when an optional package is missing."""

from importlib.util import find_spec


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise ModuleNotFoundError unless all of `modules` are installed."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise ModuleNotFoundError(
            f"{purpose} needs {', '.join(missing)}. Install ML Primer again "
            f"with its '{extra}' extra: in a copy of its repository, run "
            f'pip install ".[{extra}]"'
            + (". The 'light' extra will do too." * (extra == "notebooks")),
            name=missing[0],
        )
