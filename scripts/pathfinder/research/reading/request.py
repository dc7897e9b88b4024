"""What a call of `read` asks for."""

from dataclasses import dataclass

from pathfinder.core.errors import Refusal
from pathfinder.store import Json


@dataclass(frozen=True)
class ReadRequest:
    """The arguments of `read`, as its schema describes them."""

    source: str = ""
    find: tuple[str, ...] = ()
    exact: tuple[str, ...] = ()
    headings: bool = False
    section: str = ""
    passages: str = ""
    around: int | None = None
    page: int | None = None
    size: int | None = None
    step: str = ""

    @classmethod
    def from_arguments(cls, arguments: Json) -> "ReadRequest":
        """Build a request from the tool's arguments, which have passed its schema."""
        fields = {key: value for key, value in arguments.items() if key != "session"}
        for key in ("find", "exact"):
            given = fields.get(key, [])
            queries = [given] if isinstance(given, str) else given
            fields[key] = tuple(dict.fromkeys(query for query in queries if query.strip()))
        fields["passages"] = str(fields.get("passages", ""))
        request = cls(**fields)
        request._check()
        return request

    @property
    def is_search(self) -> bool:
        """Whether it gives words to look for."""
        return bool(self.find or self.exact)

    @property
    def names_a_part(self) -> bool:
        """Whether it asks for the headings, a section or numbered passages of one source."""
        return bool(self.headings or self.section or self.passages)

    def _check(self) -> None:
        asked = [key for key in ("headings", "section", "passages", "around") if getattr(self, key)]
        if self.names_a_part and (len(asked) > 1 or self.is_search):
            raise Refusal(
                "Give only one of `headings`, `section`, `passages` and `around`, and search in another call."
            )
        if self.names_a_part and not self.source:
            raise Refusal(f"{asked[0]}: give the `source` too, as a hit or the list of sources names it.")
