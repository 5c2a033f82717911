"""Write the site's script, and the files that it loads when they are wanted."""

import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from primer_lib.course._scripts import joined

from .runtime import REVEAL, Unavailable, library_zip, runtime_files

FOLDER = "_runtime"
VIEW = "primer_lib/course/playgrounds/view"
WITHOUT_PYTHON = """
The site was built without Python in its pages: {}.
It can be read, but exercises cannot be checked, playgrounds do not move, and
there are no slides.
"""


def publish(site: Path, files: dict[str, bytes]) -> dict[str, dict[str, Any]]:
    """Name each file by its content, so that no browser keeps a stale one."""
    published = {}
    for name, content in files.items():
        path = f"{FOLDER}/{hashlib.sha256(content).hexdigest()[:12]}-{name}"
        (site / path).write_bytes(content)
        published[name] = {"path": path, "size": len(content)}
    return published


def publish_runtime(root: Path, site: Path) -> dict[str, Any]:
    files = {k: v for k, v in runtime_files(root).items() if k not in REVEAL}
    (site / FOLDER).mkdir(parents=True)
    (site / FOLDER / "licences.txt").write_bytes(files.pop("licences.txt"))
    files["worker.js"] = (root / "book/_scripts/worker.js").read_bytes()
    files["primer_lib.zip"] = library_zip(root)
    python = publish(site, files)
    return {"editor": python.pop("editor.js")["path"], "python": python}


def write_scripts(app: Sphinx, env: BuildEnvironment) -> None:
    """Do it before the pages are written, since they hold its checksum."""
    root, site = Path(app.srcdir), Path(app.outdir)
    shutil.rmtree(site / FOLDER, ignore_errors=True)
    try:
        manifest = publish_runtime(root, site)
    except Unavailable as reason:
        manifest = {"editor": None, "python": None}
        # Last, where it is seen. A warning would fail the build.
        notice = WITHOUT_PYTHON.format(reason)
        app.connect("build-finished", lambda *_: print(notice, file=sys.stderr))
    for kind in ("exercises", "quizzes"):
        manifest[kind] = {
            page: metadata[kind]
            for page, metadata in sorted(env.metadata.items())
            if kind in metadata
        }
    script = f"globalThis.primerManifest = {json.dumps(manifest)};\n"
    script += joined(root / "book/_scripts/site.js")
    styles = [x.read_text("utf8") for x in sorted(root.glob(f"{VIEW}/*.css"))]
    static = site / "_static"
    static.mkdir(parents=True, exist_ok=True)
    (static / "primer.js").write_text(script, "utf8")
    (static / "primer.css").write_text("\n".join(styles), "utf8")


def setup(app: Sphinx) -> None:
    app.add_js_file("primer.js")
    app.add_css_file("primer.css")
    app.connect("env-updated", write_scripts)
