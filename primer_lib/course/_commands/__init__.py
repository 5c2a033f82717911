"""The `primer` command. Each module here is one of its subcommands.

They import their work only when they run, so that --help needs no extra.
"""

import argparse
import io
import sys
from collections.abc import Sequence

from primer_lib.course._commands import mark, notebooks, pdf


def main(arguments: Sequence[str] | None = None) -> None:
    # A path may have letters that the console's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="primer", description="Learn or teach from the ML Primer course."
    )
    subcommands = parser.add_subparsers(required=True)
    for module in (notebooks, mark, pdf):
        subcommand = subcommands.add_parser(
            module.__name__.rpartition(".")[2],
            help=module.SUMMARY,
            description=module.__doc__,
        )
        module.add_arguments(subcommand)
        subcommand.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (ModuleNotFoundError, OSError, ValueError) as error:
        sys.exit(f"primer: {error}")
    except KeyboardInterrupt:
        sys.exit("primer: Stopped.")
