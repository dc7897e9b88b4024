"""Parsing a document's XML without its namespaces, and without following or expanding any entity."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pathfinder.documents.errors import Damaged


def parse(data: bytes | str) -> Element:
    """Return the root element. Names lose their prefixes, except that a relationship's id is `r:id`."""
    builder = TreeBuilder()

    def start(name: str, attributes: dict[str, str]) -> None:
        builder.start(_local(name), {_attribute_name(key): value for key, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: builder.end(_local(name))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    parser.SkippedEntityHandler = lambda name, _: builder.data(_named_character(name))
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise Damaged(f"its XML is damaged ({error})") from error
    return builder.close()


def text_of(element: Element | None) -> str:
    """Return all the text in an element on one line, or "" if there is no element."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def attribute(element: Element | None, path: str, name: str = "val") -> str:
    """Return an attribute of the first element at a path, or "" if either is missing."""
    found = None if element is None else element.find(path)
    return "" if found is None else found.get(name, "")


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _attribute_name(name: str) -> str:
    return name if name.startswith(("r:", "xmlns")) else _local(name)


def _refuse_entity(name: str, *_: object) -> None:
    raise Damaged(f"its XML declares the entity {name!r}, and entities are never expanded or followed")


def _named_character(name: str) -> str:
    """Return a character such as `&nbsp;`, which a DTD would define. No DTD is ever fetched."""
    from html.entities import html5

    return html5.get(f"{name};", f"&{name};")
