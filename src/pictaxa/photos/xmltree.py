"""XML from other programs, parsed without expanding entities or fetching anything."""

from typing import Any


def parse(data: bytes) -> Any:
    """The root as an lxml element. Raises SyntaxError, as it does for more than 256 levels of nesting."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data.lstrip(), parser)
