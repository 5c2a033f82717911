"""A notebook's first cell, which lets it run where nothing is installed."""

import re
from importlib.metadata import version

from primer_lib.course._export._contents import Contents

WHEEL_FOLDER = "_package"

# Always by address: the name alone would fetch whatever an index has under it.
INSTALL = """\
# Run this first. It installs the course's package, if that is missing.
import importlib.metadata
import importlib.util
import subprocess
import sys

if importlib.util.find_spec("primer_lib") is None:
    print("Installing ML Primer. This may take a minute.")
    package = "ml-primer[light] @ {address}"
    command = [sys.executable, "-m", "pip", "install", "--quiet", package]
    pip = subprocess.run(command, capture_output=True, errors="replace")
    if pip.returncode:
        raise RuntimeError("The installation failed.\\n" + pip.stderr)
    importlib.invalidate_caches()
    # A package that was loaded before its upgrade stays the old one.
    is_stale = any(
        sys.modules[name].__version__ != importlib.metadata.version(name)
        for name in ("ipywidgets", "matplotlib", "numpy", "pandas", "scipy")
        if name in sys.modules
    )
    if is_stale or importlib.util.find_spec("primer_lib") is None:
        raise RuntimeError("Installed. Restart the kernel, and run all again.")
    print("Installed.")"""

INSTRUCT = """\
# Run this first. It says what to do if the course's package is missing.
import importlib.util

if importlib.util.find_spec("primer_lib") is None:
    print(
        "This notebook needs the package of ML Primer. Get its wheel from",
        "your teacher, or from 'Run it yourself' on the book's first page.",
        "Put that file beside this notebook, and run this in a new cell:",
        '    %pip install "./{wheel}[light]"',
        "Then restart the kernel, and run all again.",
        sep="\\n",
    )"""

NEEDS_TORCH = """

if importlib.util.find_spec("torch") is None:
    raise ModuleNotFoundError(
        "This chapter needs PyTorch. Run `%pip install torch` in a new cell, "
        "restart the kernel, and run all again."
    )"""


def wheel_name() -> str:
    return f"ml_primer-{version('ml-primer')}-py3-none-any.whl"


def set_up_code(contents: Contents, imports: str) -> str:
    """Return the cell that goes before a notebook with these imports."""
    if contents.site:
        address = f"{contents.site}/{WHEEL_FOLDER}/{wheel_name()}"
        code = INSTALL.format(address=address)
    elif contents.repository:
        code = INSTALL.format(address=f"git+{contents.repository}")
    else:
        code = INSTRUCT.format(wheel=wheel_name())
    needs_torch = re.search(r"(?m)^(import|from) torch\b", imports)
    return code + NEEDS_TORCH * bool(needs_torch)
