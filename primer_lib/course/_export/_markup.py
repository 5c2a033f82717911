"""Rewrite a page's MyST as plain Markdown, numbered as on the site."""

import re
from collections.abc import Iterator

from primer_lib.course._export._contents import Contents, Page

DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,})\{(?P<kind>[\w:-]+)\} *(?P<title>.*)\n"
    r"(?P<options>(?::.*\n)*)(?P<body>(?:.*\n)*?)(?P=fence)$",
    re.MULTILINE,
)
EQUATION_END = re.compile(r"\$\$ \(([\w-]+)\)$", re.MULTILINE)
EQUATION = re.compile(
    r"^\$\$\n(?P<tex>(?:.*\n)*?)\$\$(?: \((?P<label>[\w-]+)\))?$", re.MULTILINE
)
LABELLED_HEADING = re.compile(r"^\(([\w-]+)\)=\n#+ (.*)", re.MULTILINE)
LABELLED_BOX = re.compile(r"`\{(exercise|prf:theorem)\}.*\n:label: (\S+)")
REFERENCE = re.compile(r"\{(?:eq|prf:ref)\}`([^`]+)`")
PAGE_LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+\.md)(?:#[\w-]+)?\)")
SECTION_LINK = re.compile(r"\]\(#([\w-]+)\)")
TARGET = re.compile(r"^\([\w-]+\)=\n", re.MULTILINE)
TITLE = re.compile(r"\A# ")
BOX_NAMES = {"exercise": "Exercise", "prf:theorem": "Theorem"}


class PlainMarkup:
    """Converts the Markdown cells of one page."""

    def __init__(self, page: Page, contents: Contents, solutions: bool) -> None:
        self.page, self.contents, self.solutions = page, contents, solutions
        text = page.path.read_text("utf8")
        chapter = "" if page.number is None else f"{page.number}."
        # What the text calls each label, such as "(3.2)" or "Theorem 4.1".
        self.names = {
            label: f"({chapter}{count})"
            for count, label in enumerate(EQUATION_END.findall(text), 1)
        }
        boxes = LABELLED_BOX.findall(text)
        for kind, name in BOX_NAMES.items():
            labels = [label for found, label in boxes if found == kind]
            for count, label in enumerate(labels, 1):
                self.names[label] = f"{name} {chapter}{count}"
        # Jupyter's anchor for a heading is its text, with hyphens for spaces.
        self.anchors = {
            label: heading.replace(" ", "-")
            for label, heading in LABELLED_HEADING.findall(text)
        }

    def cells(self, text: str) -> Iterator[tuple[str, bool]]:
        """Yield the text of each cell that this becomes, and if it is folded.

        A folded box gets a cell of its own, for Jupyter to fold. HTML's
        <details> would not do: JupyterLab's MyST extension, which `make lab`
        has, leaves the maths inside one as raw TeX.
        """
        start = 0
        for box in DIRECTIVE.finditer(text):
            if ":class: dropdown" in box["options"]:
                yield self._plain(text[start : box.start()]), False
                yield self._plain(box[0]), True
                start = box.end()
        yield self._plain(text[start:]), False

    def _plain(self, text: str) -> str:
        text = DIRECTIVE.sub(self._box, TARGET.sub("", text)).strip()
        if self.page.number is not None:
            text = TITLE.sub(f"# {self.page.number}. ", text)
        text = EQUATION.sub(self._equation, text)
        text = REFERENCE.sub(lambda match: self.names[match[1]], text)
        text = SECTION_LINK.sub(self._section_link, text)
        return PAGE_LINK.sub(self._link, text)

    def _equation(self, equation: re.Match[str]) -> str:
        tex, label = equation.groups()
        if label:
            tex += f"\\tag{{{self.names[label].strip('()')}}}\n"
        # That extension gives every $$ a number of its own, beside the book's.
        return f"\\begin{{equation*}}\n{tex}\\end{{equation*}}"

    def _section_link(self, link: re.Match[str]) -> str:
        return f"](#{self.anchors.get(link[1], link[1])})"

    def _link(self, link: re.Match[str]) -> str:
        text, address = link.groups()
        path = (self.page.path.parent / address).resolve()
        if path not in self.contents.pages:
            return text
        return f"[{text}]({self.contents.pages[path].notebook_name})"

    def _box(self, box: re.Match[str]) -> str:
        if box["kind"] == "solution" and not self.solutions:
            return ""
        heading = self._heading(box)
        body = DIRECTIVE.sub(self._box, box["body"]).strip()
        if ":class: dropdown" in box["options"]:
            # A folded cell shows its first line, as it is typed.
            return f"{heading}\n\n{body}"
        if box["kind"] == "exercise":
            return f"### {heading}\n\n{body}"
        if box["kind"] == "prf:proof":
            return f"*{heading}.*\n\n{body}\n\n∎"
        # A rule on each side stands in for the site's box. A block quote
        # would put its > signs into the equations.
        return f"---\n\n**{heading}**\n\n{body}\n\n---"

    def _heading(self, box: re.Match[str]) -> str:
        kind, title = box["kind"], box["title"]
        if kind == "admonition":
            return title
        if kind == "prf:proof":
            return "Proof"
        if kind == "solution":
            return f"Solution to {self.names[title]}"
        if labelled := LABELLED_BOX.search(box[0]):
            name = self.names[labelled[2]]
            return f"{name} ({title})" if title else name
        raise ValueError(
            f"{self.page.path.name} has a {{{kind}}} box that a notebook "
            "cannot show. Use an admonition, a proof, a solution, or a "
            "theorem or exercise whose first option is its label."
        )
