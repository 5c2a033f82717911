"""The Sphinx extension that turns the chapters into ML Primer's site."""

import gc

from sphinx.application import Sphinx

from . import (
    answers,
    api_entries,
    api_links,
    cells,
    decks,
    deeper,
    downloads,
    execution,
    folds,
    frames,
    hosting,
    images,
    left_out,
    numbering,
    quizzes,
    scripts,
    terms,
    theme,
)


def setup(app: Sphinx) -> dict[str, bool]:
    # Every page's tree lives to the end of the build. At its usual pace the
    # collector spends a fifth of a rebuild looking through them in vain.
    gc.set_threshold(1_000_000)
    for part in (
        answers,
        api_entries,
        api_links,
        cells,
        decks,
        deeper,
        downloads,
        execution,
        folds,
        frames,
        hosting,
        images,
        left_out,
        numbering,
        quizzes,
        scripts,
        terms,
        theme,
    ):
        part.setup(app)
    return {"parallel_read_safe": True}
