"""Choose a chapter's slides from its page, so that there is no second text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from docutils import nodes

from .excerpts import (
    as_paragraph,
    ending,
    goes_on,
    in_even_runs,
    is_whole,
    sentences,
    text_of,
    whole_sentences,
    words_in,
)
from .folds import details

# In words: all of a slide's text, and the text beside a formula or a table.
SLIDE, LEAD_IN = 70, 45
TALLEST_TABLE = 7  # rows
FOR_HOME = {"exercise", "hint", "solution"}
NOT_TAUGHT = ("Exercises", "Going deeper", "Where this comes from")
SHOWN = re.compile(r'\s*<\w+ class="primer-(explore|panels|playground|quiz)"')


@dataclass(frozen=True)
class Slide:
    """One slide. The style sheet lays it out by its `kind`."""

    kind: str
    heading: nodes.Element
    body: list[nodes.Node]


def slides_of(chapter: nodes.section) -> Iterator[Slide]:
    title = chapter[0]
    yield Slide("title", title, [])
    for block in chapter.children[1:]:
        if isinstance(block, nodes.paragraph):
            yield from _prose("opening", title, block)
        elif isinstance(block, nodes.admonition) and "tip" in block["classes"]:
            yield from _prose("aims", block[0], block[1])
        else:
            break
    slides = list(_section(chapter))
    shown = {
        term for x in slides if x.kind != "term" for term in _terms(x.body)
    }
    yield from (x for x in slides if x.kind != "term" or _terms(x.body) - shown)


def _terms(parts: Iterable[nodes.Node]) -> set[str]:
    """Return the anchors of the terms that are defined here."""
    bold = (x for part in parts for x in part.findall(nodes.strong))
    return {anchor for term in bold for anchor in term["ids"]}


def _section(section: nodes.section) -> Iterator[Slide]:
    heading = section[0]
    # A prediction waits for what the code shows, and then for the text on it.
    awaited = None
    for block in section.children[1:]:
        if isinstance(block, nodes.section):
            yield from list(_section(block)) or _gist(block)
        elif not isinstance(block, nodes.Element) or FOR_HOME & _classes(block):
            continue
        elif isinstance(block, nodes.paragraph):
            if _asks(block):
                yield from _prediction(heading, block)
                awaited = "result"
            elif awaited == "answer":
                yield from _answer(heading, block)
                awaited = None
            elif not awaited:
                yield from _definitions(heading, block)
        elif block.get("nb_element") == "cell_code":
            shown = list(_outputs(heading, block, awaited == "result"))
            yield from shown
            awaited = "answer" if awaited and shown else awaited
        elif heading.astext() == "Summary" and isinstance(
            block, nodes.bullet_list
        ):
            for run in in_even_runs([[x] for x in block.children], SLIDE):
                items = [item.deepcopy() for (item,) in run]
                yield Slide("summary", heading, [nodes.bullet_list("", *items)])
        else:
            yield from _results(heading, block)


def _classes(block: nodes.Element) -> set[str]:
    return {*block["classes"], block.tagname.partition("_")[0]}


def _prose(
    kind: str, heading: nodes.Element, text: nodes.Node
) -> Iterator[Slide]:
    parts = sentences(text)
    if len(parts) > 1 and not is_whole(parts[-1]):
        parts.pop()  # it leads into a formula or a list
    for run in in_even_runs(parts, SLIDE):
        yield Slide(kind, heading, as_paragraph(run))


def _gist(section: nodes.section) -> Iterator[Slide]:
    """Yield how a main section starts and ends, if it has no other slide."""
    title, *blocks = section.children
    is_main = isinstance(section.parent.parent, nodes.document)
    is_main &= not title.astext().startswith(NOT_TAUGHT)
    texts = [x for x in blocks if is_main and isinstance(x, nodes.paragraph)]
    for text in [*texts[:1], *texts[1:][-1:]]:
        yield from _prose("setting", section[0], text)


def _definitions(
    heading: nodes.Element, text: nodes.paragraph
) -> Iterator[Slide]:
    parts = whole_sentences(text)
    if parts and text_of(parts[-1]).startswith(("Here is", "Here are")):
        parts.pop()  # it leads into code
    for run in in_even_runs(parts, SLIDE):
        if _terms(body := as_paragraph(run)):
            yield Slide("term", heading, body)


def _prediction(
    heading: nodes.Element, question: nodes.paragraph
) -> Iterator[Slide]:
    """Yield the question, after all of the paragraph that sets it up."""
    before = _neighbour(question, -1)
    if isinstance(before, nodes.Element) and before.get("nb_element"):
        before = _neighbour(question, -2)  # the text that introduces that code
    setting = whole_sentences(before)
    *earlier, last = in_even_runs([*setting, question.children], SLIDE + 15)
    for run in earlier:
        yield Slide("setting", heading, as_paragraph(run))
    body = as_paragraph(last[:-1]) + as_paragraph(last[-1:], "question")
    yield Slide("prediction", heading, body)


def _answer(heading: nodes.Element, text: nodes.paragraph) -> Iterator[Slide]:
    """Yield the paragraph, and the next if this one is short."""
    yield from _prose("answer", heading, text)
    more = _neighbour(text, 1)
    if words_in([text]) < LEAD_IN and isinstance(more, nodes.paragraph):
        is_complete = is_whole(more.children)
        if is_complete and not _asks(more) and not _asks(_neighbour(text, 2)):
            yield from _prose("answer", heading, more)


def _asks(block: nodes.Node | None) -> bool:
    return block is not None and block.astext().startswith("Predict.")


def _outputs(
    heading: nodes.Element, cell: nodes.Element, is_predicted: bool
) -> Iterator[Slide]:
    """Yield a cell's figures, or its text if a prediction waits for that."""
    outputs = [
        output
        for part in cell.findall(nodes.container)
        if part.get("nb_element") == "cell_code_output"
        for output in part.children
    ]
    figures = [
        Slide(found[1], heading, [raw.deepcopy()])
        for output in outputs
        for raw in output.findall(nodes.raw)
        if (found := SHOWN.match(raw.astext()))
    ] + [
        Slide("picture", heading, [image.deepcopy()])
        for output in outputs
        for image in output.findall(nodes.image)
    ]
    yield from figures
    is_listing = any(x.astext().startswith("# In primer_lib") for x in outputs)
    if is_predicted and outputs and not figures and not is_listing:
        yield Slide("output", heading, [x.deepcopy() for x in outputs])


def _results(heading: nodes.Element, block: nodes.Element) -> Iterator[Slide]:
    """Yield a theorem, a picture or a small table, or each numbered formula."""
    is_proof = isinstance(block, details) or block.get("realtype") == "proof"
    if "proof" in block["classes"] and block.get("realtype") and not is_proof:
        yield from _cited_lists(heading, block)
        yield Slide("theorem", heading, [block.deepcopy()])
    elif isinstance(block, nodes.figure | nodes.image):
        yield Slide("picture", heading, [block.deepcopy()])
    elif isinstance(block, nodes.table):
        rows = len(list(block.findall(nodes.row)))
        if rows <= TALLEST_TABLE and words_in([block]) <= SLIDE:
            lead_in = as_paragraph(ending(_neighbour(block, -1), LEAD_IN // 2))
            yield Slide("table", heading, [*lead_in, block.deepcopy()])
    else:
        for formula in block.findall(nodes.math_block):
            if formula["number"]:
                yield Slide("equation", heading, _explained(formula))


def _cited_lists(
    heading: nodes.Element, theorem: nodes.Element
) -> Iterator[Slide]:
    """Yield each list that a theorem links to, such as its assumptions."""
    cited = {link.get("refid") for link in theorem.findall(nodes.reference)}
    for block in theorem.parent.findall(nodes.Element):
        if isinstance(block, nodes.Sequential) and cited & {*block["ids"]}:
            lead_in = as_paragraph(ending(_neighbour(block, -1), LEAD_IN // 2))
            yield Slide("summary", heading, [*lead_in, block.deepcopy()])


def _explained(formula: nodes.math_block) -> list[nodes.Node]:
    """Return a formula between the words that lead to it and that name it."""
    before = ending(_neighbour(formula, -1), LEAD_IN)
    earlier: list[nodes.Node] = []
    if before and goes_on(before[0]):  # from the formula before
        step = _neighbour(formula, -2)
        if isinstance(step, nodes.math_block):
            start = as_paragraph(ending(_neighbour(formula, -3), LEAD_IN // 2))
            earlier = [*start, step.deepcopy()]
    after = [
        sentence
        for sentence in sentences(_neighbour(formula, 1))[:1]
        if is_whole(sentence)
        and (
            goes_on(sentence)
            or sentence[0].astext().startswith("Here")
            or any(isinstance(node, nodes.strong) for node in sentence)
        )
    ]
    return [
        *earlier,
        *as_paragraph(before),
        formula.deepcopy(),
        *as_paragraph(after),
    ]


def _neighbour(block: nodes.Element, step: int) -> nodes.Node | None:
    """Return the block so many steps away, past whatever is not seen."""
    seen = [
        sibling
        for sibling in block.parent.children
        if not isinstance(sibling, nodes.Invisible)
    ]
    place = next(i for i, x in enumerate(seen) if x is block) + step
    return seen[place] if 0 <= place < len(seen) else None
