"""Finding an address's newest copy in the Wayback Machine."""

from typing import NamedTuple
from urllib.parse import urlencode

from pathfinder.core.dates import find_date
from pathfinder.documents.web import services


class Capture(NamedTuple):
    """The address of a page as it was archived, without the archive's banner, and the day of that."""

    url: str
    day: str


def newest_capture(url: str) -> Capture | None:
    """Return the last capture for which the site answered 200, or None if there is none."""
    # The simpler `/wayback/available` often says that there is no capture when there is one.
    query = urlencode({"url": url, "output": "json", "filter": "statuscode:200", "limit": -1})
    rows = services.ask("wayback", f"/cdx/search/cdx?{query}")
    with services.reading_answer("wayback"):
        if not rows or len(rows) < 2:  # the first row is a header
            return None
        timestamp = str(int(rows[-1][rows[0].index("timestamp")]))
    return Capture(f"{services.address_of('wayback')}/web/{timestamp}id_/{url}", find_date(timestamp))
