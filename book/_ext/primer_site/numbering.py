"""Number each page, and what is on it, as its notebook does."""

from collections.abc import Sequence
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from primer_lib.course._export import number_chapters


def keep_chapter_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Replace Sphinx's count along _toc.yml, which a cut would change."""
    counted = {
        numbers[""][0]: page
        for page, numbers in env.toc_secnumbers.items()
        if len(numbers.get("") or ()) == 1
    }
    pages = [counted[place] for place in sorted(counted)]
    lasting = number_chapters(pages, Path(app.srcdir))

    def kept(number: Sequence[int]) -> tuple[int, ...]:
        return number and (lasting[counted[number[0]]], *number[1:])  # type: ignore[return-value]

    for page, sections in env.toc_secnumbers.items():
        for numbers in [sections, *env.toc_fignumbers.get(page, {}).values()]:
            numbers.update({name: kept(x) for name, x in numbers.items()})
        for node in [
            env.titles[page],
            *env.tocs[page].findall(nodes.reference),
        ]:
            node["secnumber"] = kept(node.get("secnumber"))
    return []  # no further page to write, since every build writes them all


def restart_numbers(_app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Count from 1 on a page with no number, where Sphinx would count on."""
    for page, kinds in env.toc_fignumbers.items():
        if page not in env.toc_secnumbers:
            for numbers in kinds.values():
                numbers.update({x: (k,) for k, x in enumerate(numbers, 1)})
    return []


def setup(app: Sphinx) -> None:
    app.connect("env-get-updated", keep_chapter_numbers, priority=600)
    app.connect("env-get-updated", restart_numbers, priority=600)
