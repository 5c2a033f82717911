"""Number a page's equations and boxes as the site does, and find its labels."""

import re
from collections import Counter
from dataclasses import dataclass

from primer_lib.course._export._myst import Node, kind_of, options_of

TABLES = {"csv-table", "list-table", "table"}


@dataclass(frozen=True)
class Target:
    """What a label stands for, and the heading that it is under."""

    node: Node
    heading: Node | None


class Labels:
    """The labels of one page.

    Attributes:
        numbers: The number of each node that has one, such as "3.2".
        targets: By label, or by the slug of a heading.
    """

    def __init__(self, tree: Node, chapter: int | None) -> None:
        self.numbers: dict[Node, str] = {}
        self.targets: dict[str, Target] = {}
        counts: Counter[str] = Counter()
        heading, waiting = None, []
        for node in tree.walk(include_self=False):
            if node.type == "myst_target":  # it labels whatever comes next
                waiting.append(node.content)
                continue
            if node.type == "heading":
                heading = node
                words = re.findall(r"[\w-]+", node[0].content.lower())
                self.targets.setdefault("-".join(words), Target(node, node))
            for label in filter(None, [*waiting, label_of(node)]):
                self.targets[label] = Target(node, heading)
            waiting = []
            if noun := _counted_as(node):
                counts[noun] += 1
                prefix = "" if chapter is None else f"{chapter}."
                self.numbers[node] = f"{prefix}{counts[noun]}"

    def name(self, node: Node) -> str:
        """Return "(3.2)" or "Theorem 4.1", or "" if it has no number."""
        if node not in self.numbers:
            return ""
        noun, number = _counted_as(node), self.numbers[node]
        return f"({number})" if noun == "Equation" else f"{noun} {number}"


def label_of(node: Node) -> str | None:
    if node.type == "math_block_label":
        return node.info
    options = options_of(node)
    return options.get("label") or options.get("name")


def is_equation(node: Node) -> bool:
    return kind_of(node) in {"math", "math_block", "math_block_label"}


def _counted_as(node: Node) -> str | None:
    kind = kind_of(node)
    if is_equation(node):
        return "Equation" if label_of(node) else None
    if "nonumber" in options_of(node) or kind == "prf:proof":
        return None
    if kind == "exercise" or kind.startswith("prf:"):
        return kind.removeprefix("prf:").capitalize()
    if kind == "figure" and node.children:
        return "Fig."
    if node.type == "directive" and kind in TABLES and node.meta["argument"]:
        return "Table"
    return None
