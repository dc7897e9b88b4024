"""Dividing what a worker must see over several replies of `next`, each of a bounded size."""

from pathfinder.core.errors import Problem, Refusal
from pathfinder.store import Json
from pathfinder.text.truncate import size

# Claude Code shortens a longer reply, or warns the user of it.
MAX_BYTES = 23_500
# Kept free for the names of fields, and for the line that leads to the next page.
_MARGIN = 400


class Pages:
    """Fields that are filled in order, and that run on to a new page when one is full."""

    def __init__(self, header: Json, first_page: Json) -> None:
        """Every page begins with `header`."""
        self._header = header
        self._pages = [header | first_page]
        self._used = size(self._pages[0])

    def __len__(self) -> int:
        return len(self._pages)

    def has_space_for(self, value: object) -> bool:
        """Tell whether the value fits on the last page."""
        return self._used + size(value) <= MAX_BYTES - _MARGIN

    def append(self, field: str, item: object) -> None:
        """Add an item to a list. It must be smaller than a page."""
        self._make_space_for(item)
        self._pages[-1].setdefault(field, []).append(item)

    def add_text(self, field: str, text: str) -> None:
        """Add a text of any length. It is divided between lines, and goes on under the same name."""
        for line in text.splitlines(keepends=True):
            for start in range(0, len(line), 2000):
                piece = line[start : start + 2000]
                self._make_space_for(piece)
                self._pages[-1][field] = self._pages[-1].get(field, "") + piece

    def page(self, number: int) -> Json:
        """Return one page, counted from 1, with a line that leads to the next."""
        if number > len(self._pages):
            raise Refusal(Problem("no_such_page", ("page",), f"this step's last page is {len(self._pages)}"))
        page = self._pages[number - 1]
        if number == len(self._pages):
            return page
        more = f"This is page {number} of {len(self._pages)}. Call `next` with `page`: {number + 1}."
        return page | {"more": more}

    def _make_space_for(self, value: object) -> None:
        if not self.has_space_for(value):
            self._pages.append(dict(self._header))
            self._used = size(self._header)
        self._used += size(value) + len(", ")
