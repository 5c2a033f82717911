"""What the chapters teach with: figures, controls, source and exercises."""

# ruff: noqa: E402
from primer_lib._extras import require_extra

require_extra("notebooks", __name__, "IPython", "ipywidgets", "matplotlib")

from primer_lib.course._checking import Verdict, check
from primer_lib.course._claims import prose_check, stated
from primer_lib.course._controls import Choice, Slider, Steps
from primer_lib.course._display import explore, show
from primer_lib.course._source import show_source
from primer_lib.course._style import panels

__all__ = [
    "Choice",
    "Slider",
    "Steps",
    "Verdict",
    "check",
    "explore",
    "panels",
    "prose_check",
    "show",
    "show_source",
    "stated",
]
