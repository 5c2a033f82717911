"""Run the chapters side by side, and never reuse output that is stale."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn, JupyterCacheAbstract
from jupyter_cache.executors.utils import ExecutionResult, single_nb_execution
from myst_nb.core.read import (
    is_myst_markdown_notebook,
    read_myst_markdown_notebook,
)
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

logger = logging.getLogger(__name__)


def library_digest(root: Path) -> str:
    """Hash what output depends on apart from the cells: code, data, pins."""
    digest = hashlib.sha256()
    for path in sorted([*root.glob("primer_lib/**/*"), *root.glob("*.txt")]):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(root).as_posix().encode())
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def choose_cache(app: Sphinx, config: Config) -> None:
    """Key the cache on the library too: by itself it hashes only cells."""
    caches = Path(app.outdir).parent / ".executed"
    current = caches / library_digest(Path(app.srcdir))
    for cache in caches.glob("*"):
        if cache != current:
            shutil.rmtree(cache)
    config.nb_execution_cache_path = str(current)


def every_page(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> set[str]:
    """Reread all pages: Sphinx cannot see that a page shows library output."""
    return env.found_docs


def is_cached(cache: JupyterCacheAbstract, notebook: NotebookNode) -> bool:
    try:
        cache.match_cache_notebook(notebook)
    except KeyError:
        return False
    return True


def fill_cache(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Run uncached chapters in parallel, which MyST-NB would do in turn.

    One that fails is left out, for MyST-NB to run again and report.
    """
    cache = get_cache(app.config.nb_execution_cache_path)
    pending = {}
    for path in (Path(env.doc2path(page)) for page in pages):
        text = path.read_text("utf8")
        if is_myst_markdown_notebook(text):
            notebook = read_myst_markdown_notebook(text)
            if not is_cached(cache, notebook):
                pending[path] = notebook

    def run(path: Path) -> ExecutionResult:
        return single_nb_execution(
            pending[path],
            cwd=str(path.parent),
            timeout=app.config.nb_execution_timeout,
            allow_errors=False,
        )

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for path, result in zip(pending, pool.map(run, pending), strict=True):
            if result.err is None:
                logger.info("Ran %s in %.0f s", path.name, result.time)
                bundle = CacheBundleIn(result.nb, str(path))
                cache.cache_notebook_bundle(
                    bundle, check_validity=False, overwrite=True
                )


def setup(app: Sphinx) -> None:
    # The kernels inherit these: `explore` draws every position, a false
    # number in the prose is an error, and each kernel keeps to one core.
    os.environ["PRIMER_STRICT"] = "1"
    os.environ["PRIMER_STATIC"] = "1"
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    app.connect("config-inited", choose_cache)
    app.connect("env-get-outdated", every_page)
    app.connect("env-before-read-docs", fill_cache)
