"""Parse XML, with no entities and a limit on nesting."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lagado.errors import InputError
from lagado.scenario import limits


def parse_xml(data: bytes) -> Element:
    """The root element. Tags lose their prefixes, since each version of a format has its own namespace."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.FILE_DEPTH:
            raise InputError(limits.TOO_DEEP)
        builder.start(tag.rpartition(":")[2] if ":" in tag else tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_declaration(*_: object) -> None:
        raise InputError("it declares XML entities or defaults, which can be unsafe. Remove its DOCTYPE.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_declaration
    # Laputa writes standalone="true", where XML allows only yes or no.
    head = re.sub(rb"""standalone=["'](true|false)["']""", b"", data[:200].lstrip(), count=1)
    try:
        parser.Parse(head + data[200:], True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"it is not well-formed XML: {error}. Save or export it again.") from None
    return builder.close()
