"""A hash of the source of a user's class or function, which is the same in every Python."""

import hashlib
import inspect
import io
import textwrap
import tokenize
from typing import Any

from lagado.engine.compiler.bytecode import package_of

_LIBRARIES = ("lagado", "mesa", "builtins", "typing")
_LAYOUT = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def fingerprint(code: Any) -> str | None:
    """None if there is no source to read. `loaded_code.py` covers lambdas, values and helpers."""
    functions = [code]
    if isinstance(code, type):  # Method by method, since a notebook keeps no source for a class.
        own = [cls for cls in code.__mro__ if package_of(cls) not in _LIBRARIES]
        functions = [member for cls in own for member in vars(cls).values()]
    # A lambda's source is its whole line, which may also hold `trials`.
    named = [each for each in functions if inspect.isfunction(each) and each.__code__.co_name != "<lambda>"]
    try:
        text = "".join(_without_comments(inspect.getsource(function)) for function in named)
    except (OSError, SyntaxError, tokenize.TokenError):
        return None
    return hashlib.sha256(text.encode()).hexdigest()[:16] if text else None


def _without_comments(source: str) -> str:
    """Spaces go too, since each Python cuts an f-string into different tokens."""
    tokens = tokenize.generate_tokens(io.StringIO(textwrap.dedent(source)).readline)
    words = (
        tokenize.tok_name[token.type] if token.type in _LAYOUT else token.string
        for token in tokens
        if token.type != tokenize.COMMENT
    )
    return "".join("".join(words).split()).replace("{", "").replace("}", "")
