"""The way into parsing: pick the parser by a file's name."""

from pathfinder.languages.parsed_file import SCRIPTS, Outline, Symbol, language

__all__ = ["Symbol", "outline", "symbols"]


def outline(path: str, text: str) -> Outline:
    """Never fails: a file with syntax errors gives what could be read, and names its `problem`."""
    name = language(path)
    if name is None:
        return Outline()
    if name == "python":
        from pathfinder.languages import python

        return python.outline(text)
    if name in SCRIPTS:
        from pathfinder.languages import scripts

        return scripts.outline(name, text)
    from pathfinder.languages import compiled

    return compiled.outline(name, text)


def symbols(path: str, text: str) -> list[Symbol]:
    """The file's definitions in the order they start, outer before inner."""
    return outline(path, text).symbols
