"""Notice when an answer calls a function that its exercise rules out.

Python's profiling hook reports each call as it happens, under the function's
own name, so it makes no difference how the reader imported or aliased it.
"""

import contextlib
import fnmatch
import functools
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

# The reader's own function may have any name, and so may the course's. The
# checks of a call's input come before the call itself, which is what to name.
LIBRARY = re.compile(
    r"(numpy|pandas|scipy|sklearn|torch|primer_lib(?!\.course|\._validation))\b"
)


@dataclass(frozen=True)
class Ban:
    """The library calls that an exercise refuses.

    Attributes:
        patterns: Shell-style patterns for `module.function` or
            `module.Class.method`, such as "*.softmax" or "scipy.*".
        reason: What to tell the reader.
        when: Narrows the ban to some calls, given their arguments by name.
    """

    patterns: Sequence[str]
    reason: str
    when: Callable[[Mapping[str, Any]], bool] | None = None


@contextlib.contextmanager
def banned_calls(ban: Ban | None) -> Iterator[list[str]]:
    """Yield a list that gathers the names of the banned calls made inside."""
    found: list[str] = []
    if ban is None:
        yield found
        return
    patterns = re.compile("|".join(map(fnmatch.translate, ban.patterns)))

    @functools.cache  # the hook runs at every call, so it must be quick
    def is_banned(module: str, name: str) -> bool:
        return bool(
            LIBRARY.match(module) and patterns.match(f"{module}.{name}")
        )

    def notice(frame: FrameType, event: str, compiled: Any) -> None:
        if event == "call":
            module, name = frame.f_globals.get("__name__"), frame.f_code.co_name
        elif event == "c_call":
            module, name = compiled.__module__, compiled.__name__
            module = module or type(compiled.__self__).__module__
        else:
            return
        # Private code also runs unasked, as when garbage is collected.
        if name.startswith(("_", "<")) and name != "__init__":
            return
        if event == "call" and frame.f_code.co_varnames[:1] == ("self",):
            # An inherited method goes by the class that the reader named.
            name = f"{type(frame.f_locals.get('self')).__name__}.{name}"
        if not is_banned(str(module), name):
            return
        if ban.when is None or ban.when(frame.f_locals):
            package = str(module).partition(".")[0]
            found.append(f"{package}'s {name.removesuffix('.__init__')}")

    previous = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield found
    finally:
        if hasattr(previous, "enable"):  # cProfile, which %prun uses
            previous.enable()  # type: ignore[union-attr]
        else:
            sys.setprofile(previous)
