import pkgutil
import re
from pathlib import Path

import primer_lib

API_PAGE = Path(__file__).parents[2] / "book/reference/api.md"


def test_every_public_module_is_in_the_api_reference():
    modules = pkgutil.walk_packages(primer_lib.__path__, "primer_lib.")
    public = {
        module.name
        for module in modules
        if "._" not in module.name and ".exercises" not in module.name
    }
    listed = re.findall(r"(?m)^## `(\S+)`$", API_PAGE.read_text("utf8"))
    assert {f"primer_lib.{name}" for name in listed} == public
