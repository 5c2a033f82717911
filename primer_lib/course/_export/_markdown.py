"""Write a page's blocks and directives as Markdown that any Jupyter shows."""

import csv
import re
import textwrap
from collections.abc import Iterable, Sequence

from primer_lib.course._export._inline import Inline
from primer_lib.course._export._labels import is_equation
from primer_lib.course._export._myst import (
    LISTINGS,
    NOTES,
    Node,
    classes_of,
    kind_of,
    options_of,
)

UNSEEN = {"front_matter", "myst_block_break", "myst_line_comment"}
UNSEEN |= {"myst_target", "index", "raw-cell"}
# What only the site can draw.
ON_SITE = {"bibliography", "contents", "eval-rst", "glue", "glue:figure"}
ON_SITE |= {"tableofcontents", "toctree"}
# Their argument is a setting, and no title.
LAYOUTS = {"container", "div", "glossary", "grid", "grid-item", "only"}
LAYOUTS |= {"tab-set", "tab-set-code", "card-carousel"}
QUOTES = {"blockquote", "epigraph", "highlights", "pull-quote"}
ALIGNMENTS = {"left": ":--", "center": ":-:", "right": "--:"}


def is_folded(node: Node) -> bool:
    has_class = {"dropdown", "toggle"} & {kind_of(node), *classes_of(node)}
    return bool(has_class)


class Markdown:
    """Writes the blocks of one page, numbered as on the site."""

    def __init__(self, inline: Inline, solutions: bool) -> None:
        self.inline, self.solutions = inline, solutions
        self.labels = inline.page.labels

    def blocks(self, nodes: Iterable[Node]) -> str:
        return "\n\n".join(filter(None, map(self.block, nodes)))

    def block(self, node: Node) -> str:
        kind = kind_of(node)
        if kind in UNSEEN:
            return ""
        if is_equation(node):
            return self._equation(node)
        if kind in QUOTES:
            return _indented(self.blocks(node.children), "> ", "> ")
        if node.type == "directive":
            return self._directive(node)
        match kind:
            case "heading":
                number = self.inline.page.number
                has_number = node.tag == "h1" and number is not None
                start = "#" * int(node.tag[1]) + f" {number}." * has_number
                return f"{start} {self.inline.text(node)}"
            case "paragraph":
                return self.inline.text(node)
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                return self._table(node)
            case "fence" | "code_block":
                return _listing(node.content, node.info)
            case "html_block":
                return self.inline.html(node.content).strip()
            case "hr":
                return "---"
            case "dt":
                return f"**{self.inline.text(node)}**"
            case "footnote_reference":
                text = self.blocks(node.children)
                return f"<sup>{node.meta['label']}</sup> {text}"
        return self.blocks(node.children)

    def _equation(self, node: Node) -> str:
        tex = node.meta["text"] if node.type == "directive" else node.content
        if node.type == "directive":
            tex = f"{node.meta['argument']}\n{tex}"
        lines = [line for line in tex.splitlines() if line.strip()]
        lines = textwrap.dedent("\n".join(lines)).splitlines()
        if number := self.labels.numbers.get(node):
            lines.append(f"\\tag{{{number}}}")
        # JupyterLab's MyST extension would give a $$ a number of its own.
        return "\n".join([r"\begin{equation*}", *lines, r"\end{equation*}"])

    def _list(self, node: Node) -> str:
        items, first = [], int(node.attrs.get("start", 1))
        for count, item in enumerate(node.children, first):
            mark = f"{count}. " if node.type == "ordered_list" else "- "
            text = self.blocks(item.children)
            items.append(_indented(text, mark, " " * len(mark)))
        is_loose = any("\n\n" in item for item in items)
        return ("\n\n" if is_loose else "\n").join(items)

    def _table(self, node: Node) -> str:
        rows = [row.children for part in node.children for row in part.children]
        sides = [str(x.attrs.get("style", "")).split(":")[-1] for x in rows[0]]
        return _grid([list(map(self.inline.text, row)) for row in rows], sides)

    def _directive(self, node: Node) -> str:
        kind, options = kind_of(node), options_of(node)
        argument, text = node.meta["argument"], node.meta["text"]
        is_withheld = kind == "solution" and not self.solutions
        if is_withheld or "hidden" in options:
            return ""
        if kind in ON_SITE:
            return "*This part of the page is shown only on the book's site.*"
        if kind in {"raw", "only"} and "html" not in argument.split():
            return ""
        if kind == "raw":
            return self.inline.html(text)
        if kind in LISTINGS:
            language = "" if kind == "literalinclude" else argument
            language = options.get("language", language)
            return _listing(text, re.sub(r"ipython3?", "python", language))
        if kind in {"figure", "image"}:
            alt, width = str(options.get("alt", "")), options.get("width", "")
            picture = self.inline.picture(argument, alt, str(width))
            caption = f"{self._bold_name(node)}{self.blocks(node.children)}"
            return f"{picture}\n\n{caption}".strip()
        if kind.endswith("table"):
            title = self.inline.text(node.meta["title"])
            table = self._table_directive(node)
            return f"{self._bold_name(node)}{title}\n\n{table}".strip()
        return self._box(node)

    def _bold_name(self, node: Node) -> str:
        return f"**{name}** " if (name := self.labels.name(node)) else ""

    def _table_directive(self, node: Node) -> str:
        kind, options = kind_of(node), options_of(node)
        if kind == "csv-table":
            lines = [options.get("header"), *node.meta["text"].splitlines()]
            rows = list(csv.reader(filter(None, lines), skipinitialspace=True))
        elif kind == "list-table":
            rows = [
                [self.blocks(cell.children) for cell in row[0].children]
                for row in node[0].children
            ]
        else:
            return self.blocks(node.children)
        has_header = "header" in options or int(options.get("header-rows", 0))
        return _grid(rows if has_header else [[""] * len(rows[0]), *rows], [])

    def _box(self, node: Node) -> str:
        kind, body = kind_of(node), self.blocks(node.children)
        heading = "" if kind in LAYOUTS else self._heading(node)
        if is_folded(node):
            # A folded cell shows its first line, as it is typed.
            return f"{heading or 'Show more'}\n\n{body}"
        if kind == "exercise":
            return f"### {heading}\n\n{body}"
        if kind == "prf:proof":
            return f"*{heading}.*\n\n{body}\n\n∎"
        if not heading:
            return body
        # A rule on each side stands in for the site's box. A block quote
        # would put its > signs into the equations.
        return f"---\n\n**{heading}**\n\n{body}\n\n---"

    def _heading(self, node: Node) -> str:
        kind, title = kind_of(node), self.inline.text(node.meta["title"])
        if kind in NOTES:
            return kind.replace("seealso", "see also").capitalize()
        if kind == "solution":
            found = self.inline.find(node.meta["argument"])
            name = found and found[0].labels.name(found[1].node)
            return f"Solution to {name or 'the exercise'}"
        if kind == "exercise" or kind.startswith("prf:"):
            noun = kind.removeprefix("prf:").capitalize()
            name = self.labels.name(node) or noun
            return f"{name} ({title})" if title else name
        return title


def _indented(text: str, first: str, rest: str) -> str:
    top, *lines = text.split("\n")
    lines = [rest + line if line else rest.rstrip() for line in lines]
    return "\n".join([first + top, *lines])


def _listing(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(x) + 1 for x in re.findall("`+", code))])
    return f"{fence}{language.strip()}\n{code.rstrip()}\n{fence}"


def _grid(rows: Sequence[Sequence[str]], sides: Sequence[str]) -> str:
    cells = [
        [cell.replace("|", r"\|").replace("\n", " ") for cell in row]
        for row in rows
    ]
    rule = [ALIGNMENTS.get(x, "---") for x in sides or [""] * len(rows[0])]
    lines = [cells[0], rule, *cells[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
