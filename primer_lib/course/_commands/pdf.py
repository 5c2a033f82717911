"""Print a built site to PDF files, with Chromium, Chrome or Edge: each page,
and the whole book. A file is replaced only if this command wrote it, and it
has not changed since."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from primer_lib._extras import require_extra
from primer_lib.course._commands._arguments import add_chapters

SUMMARY = "print a built site to PDF files"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "site",
        metavar="SITE",
        help="the site's folder, such as _build/html, or its address",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("pdf"),
        metavar="DIR",
        help="made if it does not exist (default: %(default)s)",
    )
    add_chapters(parser, "print")
    parser.add_argument("--paper", choices=["A4", "Letter"], default="A4")
    parser.add_argument(
        "--browser",
        metavar="PROGRAM",
        help="by default, the first of Chromium, Chrome and Edge that is found",
    )


def run(options: Namespace) -> None:
    require_extra("pdf", "Printing", "playwright", "pypdf")
    from primer_lib.course._printing import Folder, print_site

    folder = Folder(options.output)
    documents = print_site(
        options.site, options.chapters, options.paper, options.browser
    )
    written = kept = 0
    for name, content in documents:
        if folder.write(name, content):
            written += 1
        else:
            kept += 1
            print(f"Kept {folder.path / name}, which holds work of yours.")
    print(f"PDF files in {folder.path}: {written} written, {kept} kept.")
