"""Write a paragraph's MyST as plain Markdown: its roles, links and images."""

import base64
import mimetypes
import re
from collections.abc import Collection
from html import escape
from urllib.parse import quote, unquote, urlsplit

from primer_lib.course._export._contents import Contents, Page
from primer_lib.course._export._labels import Target
from primer_lib.course._export._myst import Node, kind_of, local_file

REFERENCES = {"eq", "math:numref", "numref", "prf:ref", "ref"}
TITLED = re.compile(r"(?:(.+?)\s*<([^<>]+)>|(.*))", re.DOTALL)
HTML_ROLES = {"kbd": "kbd", "sub": "sub", "sup": "sup"}
HTML_ROLES |= {"subscript": "sub", "superscript": "sup"}
HTML_PICTURE = re.compile(r"""(<img\b[^>]*?\bsrc=["'])([^"']+)""")
# Python learnt this one only in 3.13.
mimetypes.add_type("image/webp", ".webp")


class Inline:
    """Writes the text of one page.

    Attributes:
        cited: All that the text written so far refers to: its page, its node,
            and the words of the link, if it has no name of its own.
    """

    def __init__(
        self,
        page: Page,
        contents: Contents,
        beside: Collection[Page] = (),
        quoted_at: str = "",
    ) -> None:
        """`beside` has the pages whose notebooks a link may lead to.

        `quoted_at` is the anchor under which a sheet quotes what it cites.
        """
        self.page, self.contents, self.beside = page, contents, beside
        self.quoted_at = quoted_at
        self.cited: list[tuple[Page, Node, str]] = []

    def text(self, node: Node) -> str:
        """Return the Markdown of all that is in this node."""
        return "".join(map(self._piece, node.children))

    def picture(self, name: str, alt: str, width: str = "") -> str:
        """Return an image that the notebook carries within it."""
        size = f' width="{escape(width.removesuffix("px"))}"' if width else ""
        source, alt = escape(self._source(name)), escape(" ".join(alt.split()))
        return f'<img src="{source}" alt="{alt}"{size}>'

    def html(self, markup: str) -> str:
        return HTML_PICTURE.sub(lambda x: x[1] + self._source(x[2]), markup)

    def find(self, label: str) -> tuple[Page, Target] | None:
        """Look for a label on this page, and then on every other."""
        for page in [self.page, *self.contents.pages.values()]:
            if target := page.labels.targets.get(label):
                return page, target
        return None

    def title(self, page: Page) -> str:
        headings = (x for x in page.tree.children if x.type == "heading")
        return next((x[0].content for x in headings), page.path.stem)

    def _piece(self, node: Node) -> str:
        match node.type:
            case "inline":
                return self.text(node)
            case "em" | "strong" | "s":
                return f"{node.markup}{self.text(node)}{node.markup}"
            case "code_inline":
                return _code(node.content)
            case "math_inline":
                return f"${node.content}$"
            case "softbreak":
                return "\n"
            case "hardbreak":
                return "  \n"
            case "text_special":
                return node.markup
            case "footnote_ref":
                return f"<sup>{escape(node.meta['label'])}</sup>"
            case "html_inline":
                return self.html(node.content)
            case "image":
                return self.picture(str(node.attrs["src"]), node.content)
            case "link":
                return self._link(self.text(node), str(node.attrs["href"]))
            case "myst_role":
                return self._role(node.meta["name"], node.content)
        return node.content

    def _role(self, name: str, content: str) -> str:
        parts = TITLED.fullmatch(content)
        assert parts is not None
        text, target = parts[1] or "", parts[2] or parts[3]
        if name in REFERENCES:
            return self._reference(text, target, by_title=name == "ref")
        if name == "doc":
            return self._link(text, f"{target}.md")
        if name == "math":
            return f"${content}$"
        if tag := HTML_ROLES.get(name):
            return f"<{tag}>{escape(content)}</{tag}>"
        if name in {"abbr", "guilabel", "term", "wheel"} or name.startswith(
            "cite"
        ):
            return text or target
        return _code(text or target)

    def _reference(self, text: str, label: str, by_title: bool) -> str:
        if not (found := self.find(label)):
            return text or label
        page, target = found
        node = target.node
        name, number = page.labels.name(node), page.labels.numbers.get(node, "")
        is_passage = not name and node.type != "heading"
        self.cited.append((page, node, text * is_passage))
        if is_passage and self.quoted_at:
            return f"[{text or label}](#{self.quoted_at})"
        if node.type == "heading":
            name = node[0].content
        elif by_title and kind_of(node) == "figure" and node.children:
            name = self.text(node[0])
        text = re.sub(r"%s|\{number\}", number, text) or name or label
        # A number is found more quickly than the heading that is above it.
        if page == self.page and not by_title:
            return text
        return self._to_page(text, page, label, target)

    def _link(self, text: str, address: str) -> str:
        parts = urlsplit(address.removeprefix("project:"))
        if parts.scheme or parts.netloc:
            return (
                f"[{text}]({re.sub(r'[()]', lambda x: quote(x[0]), address)})"
            )
        name, label = unquote(parts.path), unquote(parts.fragment)
        if not name:
            return self._reference(text, label, by_title=True)
        path = local_file(name, self.page.path, self.contents.root)
        for known in (path, path.with_name(f"{path.name}.md")):
            if page := self.contents.pages.get(known):
                title = text or self.title(page)
                return self._to_page(title, page, label, None)
        if not path.suffix:  # a label, as in [text](label)
            return self._reference(text, name, by_title=True)
        return text or path.stem

    def _to_page(
        self, text: str, page: Page, label: str, target: Target | None
    ) -> str:
        """Link to the notebook, or else to the site, or else not at all."""
        if page not in self.beside:
            address = self.contents.on_site(page)
            fragment = f"#{quote(label)}" if label else ""
            return f"[{text}]({address}{fragment})" if address else text
        if page == self.page and target and target.heading:
            # Jupyter's anchor is the heading, with hyphens for spaces.
            heading = target.heading[0].content.replace(" ", "-")
            return f"[{text}](#{heading})"
        return f"[{text}]({quote(page.notebook_name)})"

    def _source(self, name: str) -> str:
        if urlsplit(name).scheme:
            return name
        path = local_file(unquote(name), self.page.path, self.contents.root)
        if not path.is_file():
            raise ValueError(
                f"{self.page.path.name} shows {name}, which is not there."
            )
        data = base64.b64encode(path.read_bytes()).decode()
        return f"data:{mimetypes.guess_type(path.name)[0]};base64,{data}"


def _code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * (ticks != "`")
    return f"{ticks}{space}{text}{space}{ticks}"
