"""Parse MyST into a tree, with the parser and the plug-ins that the site uses.

A directive becomes a node of the type "directive". Its `meta` holds its name,
argument, options and text, and its children are that text, parsed.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

PARSER = (
    MarkdownIt("commonmark")
    .enable("table")
    .disable("text_join")  # so that an escape can be written out as it came
    .use(colon_fence_plugin)
    .use(deflist_plugin)
    .use(dollarmath_plugin)
    .use(
        footnote_plugin, inline=False, move_to_end=False, always_match_refs=True
    )
    .use(front_matter_plugin)
    .use(myst_block_plugin)
    .use(myst_role_plugin)
)
DIRECTIVE = re.compile(r"\s*\{([^\s}]+)\}\s*(.*)")
YAML_OPTIONS = re.compile(r"\A---+\n(.*?)^---+\n", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r":([\w-]+):(?: +(.*(?:\n: .*)*))?\n")
LISTINGS = {"code", "code-block", "code-cell", "literalinclude", "sourcecode"}
NOT_MYST = {*LISTINGS, "csv-table", "eval-rst", "math", "raw", "raw-cell"}
# These have no title, so their first line is part of their text.
NOTES = {
    *("attention", "caution", "danger", "error", "hint", "important"),
    *("note", "seealso", "tip", "warning"),
}


def parse(path: Path, root: Path) -> Node:
    """Return the tree of a page of the book that is in the folder `root`."""
    definitions: dict = {}  # of links, which hold throughout a page

    def read(name: str) -> str:
        return local_file(name, path, root).read_text("utf-8-sig")

    def tokens(text: str) -> Iterator[Token]:
        for token in PARSER.parse(text, definitions):
            is_fence = token.type in {"fence", "colon_fence"}
            if is_fence and (found := DIRECTIVE.fullmatch(token.info)):
                yield from directive(found[1], found[2].strip(), token.content)
            elif token.type == "colon_fence":
                yield from tokens(token.content)
            else:
                yield token

    def directive(name: str, argument: str, content: str) -> Iterator[Token]:
        options, text = _split_options(content)
        if name in NOTES:
            argument, text = "", f"{argument}\n{text}"
        if name in {"include", "literalinclude"} or "load" in options:
            text = _part(read(options.get("load", argument)), options)
        title = Node(PARSER.parseInline(argument, definitions))
        meta = {
            "name": name.removesuffix("-start"),
            "argument": argument,
            "title": title,
            "options": options,
            "text": text.strip("\n"),
        }
        # A solution may span cells, and all of them are part of it.
        if name not in {"include", "exercise-end", "solution-end"}:
            yield Token("directive_open", "", 1, meta=meta)
        if name not in NOT_MYST:
            yield from tokens(text)
        if name not in {"include", "exercise-end", "solution-start"}:
            yield Token("directive_close", "", -1)

    return Node(list(tokens(path.read_text("utf-8-sig"))))


def local_file(name: str, page: Path, root: Path) -> Path:
    """Return the file that a page names. A leading / is the book's folder."""
    folder = root if name.startswith("/") else page.parent
    return (folder / name.lstrip("/")).resolve()


def kind_of(node: Node) -> str:
    """Return a directive's name, and any other node's type."""
    return node.meta["name"] if node.type == "directive" else node.type


def options_of(node: Node) -> dict[str, Any]:
    return node.meta["options"] if node.type == "directive" else {}


def classes_of(node: Node) -> list[str]:
    return re.findall(r"[\w-]+", str(options_of(node).get("class", "")))


def tags_of(cell: Node) -> list[str]:
    tags = options_of(cell).get("tags", [])
    return yaml.safe_load(tags) if isinstance(tags, str) else tags


def _split_options(content: str) -> tuple[dict[str, Any], str]:
    if block := YAML_OPTIONS.match(content):
        try:
            return yaml.safe_load(block[1]) or {}, content[block.end() :]
        except yaml.YAMLError:  # MyST allows a colon in a value
            listed = re.sub(r"(?m)^(?=.)", ":", block[1])
            return _split_options(listed)[0], content[block.end() :]
    options, start = {}, 0
    while option := OPTION.match(content, start):
        options[option[1]] = re.sub(r"\n: +", " ", option[2] or "").strip()
        start = option.end()
    return options, content[start:]


def _part(text: str, options: dict[str, Any]) -> str:
    """Return as much of an included file as the options ask for."""
    lines = text.splitlines(keepends=True)
    first, last = options.get("start-line"), options.get("end-line")
    lines = lines[first and int(first) : last and int(last)]
    if spans := re.findall(
        r"(?=[\d-])(\d*)(-?)(\d*)", str(options.get("lines"))
    ):
        lines = [
            line
            for low, dash, high in spans
            for line in lines[
                int(low or 1) - 1 : int(high or len(lines))
                if dash
                else int(low)
            ]
        ]
    text = "".join(lines)
    if mark := options.get("start-after"):
        text = text.partition(mark.strip("'\""))[2]
    if mark := options.get("end-before"):
        text = text.partition(mark.strip("'\""))[0]
    return text
