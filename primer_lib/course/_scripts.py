"""Join JavaScript modules into one script, with no bundler.

A page that is opened from disk cannot import a module, and a widget's module
cannot import its neighbours. So the modules keep to two forms, which are
simple to join: `import { a, b } from "./x.js";`, and `export` before a
function, class or constant. No string may span lines.
"""

import re
from pathlib import Path

IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
EXPORT = re.compile(
    r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE
)
# Types and indents are of no use to a browser.
ANNOTATION = re.compile(r"/\*\*.*?\*/\n?|^ +", re.MULTILINE | re.DOTALL)


def joined(entry: Path) -> str:
    """Return an expression that runs a module, and gives what it exports."""
    names: dict[Path, str] = {}
    parts: list[str] = []

    def include(path: Path) -> str:
        if path not in names:
            source = IMPORT.sub(
                lambda found: (
                    f"const {found[1]} = "
                    f"{include((path.parent / found[2]).resolve())};"
                ),
                path.read_text("utf8"),
            )
            exports = ", ".join(name for _, name in EXPORT.findall(source))
            source = ANNOTATION.sub("", EXPORT.sub(r"\1", source))
            if other := re.search(r"(?m)^(?:import|export) .*", source):
                raise ValueError(f"Cannot join {path.name}: {other[0]}")
            names[path] = f"module{len(names)}"
            body = f"{source}return {{ {exports} }};"
            parts.append(f"const {names[path]} = (() => {{\n{body}\n}})();")
        return names[path]

    last = include(entry.resolve())
    return "\n".join(
        ['(() => {\n"use strict";', *parts, f"return {last};}})()"]
    )
