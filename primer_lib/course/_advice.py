"""Say in plain words what is behind the errors that beginners meet most."""

import re

_ADVICE = {
    r"bitwise_xor|for \^": "In Python a power is written **, and not ^.",
    r"TabError|IndentationError": (
        "Indent each line of a block alike, by four spaces for each level."
    ),
    r"invalid (non-printable )?character": (
        "Pasted text can hold curly quotes, long minus signs and special "
        "spaces. Type that part of the line again."
    ),
    r"EOFError": "Use the function's arguments. Nobody can answer input().",
    r"'(builtin_function_or_method|method)'": (
        "A method needs brackets to be called, as in x.mean()."
    ),
    r"truth value of an array": (
        "`if`, `and` and `or` take one value. For each entry of an array, use "
        "np.where, & and |."
    ),
}


def advice(error: BaseException) -> list[str]:
    """Return a line of advice, if there is one for this error."""
    text = f"{type(error).__name__}: {error}"
    return [line for sign, line in _ADVICE.items() if re.search(sign, text)]
