"""A chapter's exercises by themselves, with what they cite from the chapter."""

import ast
import re
from collections.abc import Iterator

from primer_lib.course._export._contents import Contents, Page
from primer_lib.course._export._inline import Inline
from primer_lib.course._export._labels import is_equation
from primer_lib.course._export._markdown import Markdown
from primer_lib.course._export._myst import Node, classes_of, kind_of, tags_of
from primer_lib.course._export._notebooks import (
    cells_of,
    code_cell,
    notebook,
    text_cell,
)

HOW_TO_ANSWER = (
    "Run the cells in order. Write each function in its cell, keep its name, "
    "and run the cell to check it. Write any other answer in a new text cell."
)
QUOTED = "From the chapter"
ANCHOR = QUOTED.replace(" ", "-")
DEEPER = "Going deeper"
# After an equation, a paragraph that starts so goes on to explain its symbols.
EXPLAINS = re.compile(r"[a-z]|Here\b")


def problem_sheet(
    page: Page, contents: Contents, deeper: bool = True
) -> str | None:
    """Return the text of the sheet, or None if the page sets no exercise."""
    parts = [x for x in _exercise_parts(page) if deeper or not is_deeper(x)]
    if not parts:
        return None
    inline = Inline(page, contents, quoted_at=ANCHOR)
    markdown = Markdown(inline, solutions=False)
    main = [node for node in parts if not is_deeper(node)]
    cells = list(cells_of(main, markdown))
    if rest := [node for node in parts if is_deeper(node)]:
        cells += [text_cell(f"## {DEEPER}"), *cells_of(rest, markdown)]

    number = "" if page.number is None else f"{page.number}. "
    opening = [f"# {number}{inline.title(page)}: exercises", HOW_TO_ANSWER]
    if quotations := _quotations(inline, parts):
        cells.append(text_cell(f"## {QUOTED}\n\n{quotations}"))
        opening.append(
            "The equations, results and passages that the exercises cite are "
            f"[at the end](#{ANCHOR})."
        )
    if address := contents.on_site(page):
        opening.append(f"The whole chapter is [on the site]({address}).")
    head = [text_cell("\n\n".join(opening))]
    if any(kind_of(node) == "code-cell" for node in parts):
        head.append(code_cell(_imports(page)))
    return notebook([*head, text_cell("## Exercises"), *cells], contents)


def _exercise_parts(page: Page) -> Iterator[Node]:
    """Yield each statement, with the stub and the hints that follow it."""
    is_open = False
    for node in page.tree.children:
        is_stub = kind_of(node) == "code-cell" and "exercise" in tags_of(node)
        goes_on = is_open and _is_hint(node)
        is_open = kind_of(node) == "exercise" or is_stub or goes_on
        if is_open:
            yield node


def _is_hint(node: Node) -> bool:
    return "hint" in (kind_of(node), *classes_of(node))


def is_deeper(node: Node | None) -> bool:
    """Whether a block is in a section that is off the main path."""
    while node and not (node.type == "heading" and node.tag == "h2"):
        node = node.previous_sibling
    return node is not None and node[0].content.startswith(DEEPER)


def _quotations(inline: Inline, present: list[Node]) -> str:
    """Return what is cited, and what that cites, in the book's order."""
    quoted: dict[Page, set[Node]] = {}
    captions: dict[Node, str] = {}
    cited = inline.cited
    for page, node, words in cited:  # which grows on the way
        top = _outermost(node)
        if top in present or kind_of(top) in {"heading", "exercise"}:
            continue
        blocks = _with_context(node)
        if words:
            captions.setdefault(blocks[0], words[:1].upper() + words[1:])
        new = set(blocks) - quoted.setdefault(page, set())
        quoted[page] |= new
        reader = Inline(page, inline.contents)
        Markdown(reader, solutions=False).blocks(new)
        cited += reader.cited

    passages = []
    for page, nodes in quoted.items():
        writer = Inline(page, inline.contents, quoted_at=ANCHOR)
        markdown = Markdown(writer, solutions=False)
        for node in filter(nodes.__contains__, page.tree.walk()):
            if _before(node) not in nodes:
                passages.append("---")
            if node in captions:
                passages.append(f"**{captions[node]}**")
            text = markdown.block(node).removeprefix("---").removesuffix("---")
            passages.append(text.strip())
    return "\n\n".join(passages[1:])


def _before(node: Node) -> Node | None:
    """Return the block before this one, past any label."""
    before = node.previous_sibling
    is_label = before is not None and before.type == "myst_target"
    return _before(before) if before and is_label else before


def _outermost(node: Node) -> Node:
    while node.parent and not node.parent.is_root:
        node = node.parent
    return node


def _with_context(node: Node) -> list[Node]:
    """Return a block, among the paragraphs that say what its symbols mean."""
    top = _outermost(node)
    if kind_of(top) == "solution":
        return [node]
    if kind_of(top).startswith("prf:") and kind_of(top) != "prf:proof":
        return [top]
    blocks = [node]
    before, after = _before(node), node.next_sibling
    if node.type != "paragraph" and before and before.type == "paragraph":
        blocks.insert(0, before)
    if node.type == "paragraph" and after and is_equation(after):
        blocks.append(after)
        after = after.next_sibling
    goes_on = is_equation(blocks[-1]) and after and after.type == "paragraph"
    if goes_on and after and EXPLAINS.match(after[0].content):
        blocks.append(after)
    return blocks


def _imports(page: Page) -> str:
    """Return those of the chapter's imports that an answer may need.

    They are in the code of a stub, a hint or a solution, or in a statement's
    call. A bare name in a statement may be there to forbid it.
    """
    solutions = [x for x in page.tree.children if kind_of(x) == "solution"]
    code = [
        node.meta["text"] if node.type == "directive" else node.content
        for part in [*_exercise_parts(page), *solutions]
        for node in part.walk()
        if kind_of(node) in {"code-cell", "fence"}
        or (
            node.type == "code_inline"
            and (_is_hint(part) or "(" in node.content)
        )
    ]
    bare = re.sub(r'(?s:""".*?""")|#.*|\.\w+', " ", "\n".join(code))
    words = {"np", *re.findall(r"\w+", bare)}
    lines = []
    for node in ast.parse(page.code_cells[0].meta["text"]).body:
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if not is_import or getattr(node, "module", "") == "primer_lib.course":
            continue
        assert isinstance(node, ast.Import | ast.ImportFrom)
        node.names = [
            alias
            for alias in node.names
            if (alias.asname or alias.name.partition(".")[0]) in {*words, "*"}
        ]
        if node.names:
            lines.append(ast.unparse(node))
    return "\n".join([*lines, "from primer_lib.course import check"])
