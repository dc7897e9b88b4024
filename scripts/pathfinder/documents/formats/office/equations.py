"""Office's equations on one line, with their powers, indices and fractions kept apart."""

from xml.etree.ElementTree import Element

from pathfinder.documents.formats.scripts import format_script, grouped
from pathfinder.documents.formats.xml_tree import attribute


def to_text(element: Element) -> str:
    """Write an element of Office Math as text."""
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag in ("del", "moveFrom") or tag.endswith("Pr"):
        return ""
    parts = [to_text(child) for child in element if not child.tag.endswith("Pr")]
    if tag in ("sup", "sub"):
        return format_script(tag, "".join(parts), "x")
    if tag == "f":
        return "/".join(map(grouped, parts))
    if tag == "rad" and parts:
        return format_script("sup", "".join(parts[:-1]), "x") + "√" + grouped(parts[-1])
    if tag == "d":
        opening = attribute(element, "dPr/begChr") or "("
        closing = attribute(element, "dPr/endChr") or ")"
        return opening + ", ".join(parts) + closing
    if tag == "nary":
        return (attribute(element, "naryPr/chr") or "∫") + "".join(parts[:-1]) + " " + "".join(parts[-1:])
    if tag in ("m", "eqArr", "oMathPara"):
        return "; ".join(parts)
    if tag in ("mr", "func", "limLow", "limUpp"):
        return " ".join(parts)
    return "".join(parts)
