"""A new virtual environment, which knows nothing of the checkout."""

import os
import re
import subprocess
import sys


class Environment:
    def __init__(self, folder, **settings):
        self.folder = folder
        path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.settings = os.environ | {"PATH": path, "PYTHONPATH": ""} | settings
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)

    def run(self, program, *arguments, fails=False):
        result = subprocess.run(
            [self.folder / "bin" / program, *arguments],
            cwd=self.folder,
            env=self.settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf8",
        )
        assert (result.returncode != 0) == fails, result.stdout
        return result.stdout

    def packages(self):
        """Return the version of each package, by its name."""
        listed = self.run("pip", "freeze", "--quiet").lower()
        return dict(re.findall(r"(?m)^(\S+)==(\S+)", listed))
