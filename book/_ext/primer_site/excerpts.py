"""Cut a paragraph into sentences, to put a few of them on a slide."""

import re
from collections.abc import Iterable, Sequence

from docutils import nodes

Sentence = list[nodes.Node]
BREAK = re.compile(r"(?:(?<=[.?!])|(?<=[.?!][)”]))\s+(?![a-z\s])")


def sentences(paragraph: nodes.Node | None) -> list[Sentence]:
    """Return the sentences, or none if this is no paragraph."""
    if not isinstance(paragraph, nodes.paragraph):
        return []
    found: list[Sentence] = [[]]
    for child in paragraph.children:
        if not isinstance(child, nodes.Text):
            found[-1].append(child)
            continue
        first, *rest = BREAK.split(child.astext())
        found[-1].append(nodes.Text(first))
        found += [[nodes.Text(text)] for text in rest]
    return [sentence for sentence in found if text_of(sentence)]


def whole_sentences(paragraph: nodes.Node | None) -> list[Sentence]:
    """Return those that no equation interrupts."""
    return [x for x in sentences(paragraph) if is_whole(x) and not goes_on(x)]


def text_of(sentence: Sentence) -> str:
    return "".join(node.astext() for node in sentence).strip()


def words_in(parts: Iterable[nodes.Node]) -> int:
    """Count the words, and each formula as two."""
    return sum(
        2 if isinstance(text.parent, nodes.math) else len(text.split())
        for part in parts
        for text in part.findall(nodes.Text)
    )


def in_runs(parts: Sequence[Sentence], most: int) -> list[list[Sentence]]:
    """Group neighbours, with at most so many words in a run of several."""
    runs: list[list[Sentence]] = []
    for part in parts:
        if runs and sum(map(words_in, [*runs[-1], part])) <= most:
            runs[-1].append(part)
        else:
            runs.append([part])
    return runs


def in_even_runs(parts: Sequence[Sentence], most: int) -> list[list[Sentence]]:
    """Return as few runs, without a full one before one of a few words."""
    fewest = len(in_runs(parts, most))
    tries = (in_runs(parts, limit) for limit in range(most + 1))
    return next(runs for runs in tries if len(runs) == fewest)


def ending(paragraph: nodes.Node | None, most: int) -> list[Sentence]:
    """Return as many of the last sentences as fit."""
    parts = sentences(paragraph)
    if len(parts) > 1 and goes_on(parts[0]):
        parts = parts[1:]
    return in_runs(parts[::-1], most)[0][::-1] if parts else []


def goes_on(sentence: Sentence) -> bool:
    """Whether this is the rest of a sentence that an equation interrupted."""
    start = next(node for node in sentence if node.astext())
    return isinstance(start, nodes.Text) and start[:1].islower()


def is_whole(sentence: Sentence) -> bool:
    return text_of(sentence).rstrip(")”").endswith((".", "?", "!"))


def as_paragraph(parts: Sequence[Sentence], *classes: str) -> list[nodes.Node]:
    """Return a paragraph of copies of these, or nothing if there are none."""
    paragraph = nodes.paragraph(classes=list(classes))
    for sentence in parts:
        paragraph += [*(node.deepcopy() for node in sentence), nodes.Text(" ")]
    return [paragraph] if parts else []
