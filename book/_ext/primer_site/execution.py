"""Run the chapters side by side, and never reuse output that is stale."""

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

from .cache_keys import CacheKeys

logger = logging.getLogger(__name__)


def choose_cache(app: Sphinx, config: Config) -> None:
    """Key the cache on the library too: by itself it hashes only cells."""
    caches = Path(app.outdir).parent / ".executed"
    current = caches / CacheKeys(Path(app.srcdir)).library
    for cache in caches.glob("*"):
        if cache != current:
            shutil.rmtree(cache)
    config.nb_execution_cache_path = str(current)


def every_page(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> set[str]:
    """Reread all pages: Sphinx cannot see that a page shows library output."""
    return env.found_docs


def keep_if_fresh(
    cache: JupyterCacheAbstract, notebook: NotebookNode, exercises: str
) -> bool:
    """Whether the cache has output that was made with these exercises.

    Other output is removed, or MyST-NB would show it if the new run failed.
    """
    try:
        record = cache.match_cache_notebook(notebook)
    except KeyError:
        return False
    if record.data.get("exercises") == exercises:
        return True
    cache.remove_cache(record.pk)
    return False


def fill_cache(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Run uncached chapters in parallel, which MyST-NB would do in turn.

    One that fails is left out, for MyST-NB to run again and report.
    """
    cache = get_cache(app.config.nb_execution_cache_path)
    keys = CacheKeys(Path(app.srcdir))
    pending, exercises = {}, {}
    for path in (Path(env.doc2path(page)) for page in pages):
        text = path.read_text("utf8")
        if is_myst_markdown_notebook(text):
            notebook = read_myst_markdown_notebook(text)
            exercises[path] = keys.exercises(
                c.source for c in notebook.cells if c.cell_type == "code"
            )
            if not keep_if_fresh(cache, notebook, exercises[path]):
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
                data = {"exercises": exercises[path]}
                bundle = CacheBundleIn(result.nb, str(path), data=data)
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
