"""Run a script as if the packages that a browser lacks were not installed."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCKED = (
    "IPython",
    "ipywidgets",
    "matplotlib",
    "pandas",
    "scipy",
    "sklearn",
    "torch",
)
# A None in sys.modules would stop the import too, but code that looks there
# would take the package for loaded.
BLOCK = """
import sys
from importlib.machinery import PathFinder

class Blind(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in {blocked!r}:
            return None
        return super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Blind
exec(compile(sys.stdin.read(), "<script>", "exec"), dict(__name__="__main__"))
"""


def run_on_numpy_alone(script: str) -> str:
    """Return what the script prints. It must succeed without `BLOCKED`."""
    run = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", BLOCK.format(blocked=BLOCKED)],
        input=script,
        capture_output=True,
        encoding="utf8",
        cwd=ROOT,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout
