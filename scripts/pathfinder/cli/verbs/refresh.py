"""`pathfinder refresh`."""

from collections import Counter

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, one_line
from pathfinder.research import api as research


@click.command()
@sessions.optional_id_argument
@output.json_option
def command(wanted: str | None, as_json: bool) -> None:
    """Read a session's sources again, and open a verify hole for each claim whose source has changed."""
    session = sessions.find_web(wanted)
    with output.progress("Reading sources") as advance:
        result = research.refresh_session(session, advance)

    def show() -> None:
        if moved := [claim for claim in result["claims"] if claim["state"] != "unchanged"]:
            rows = [(c["id"], c["state"], c.get("hole", ""), clip(c["statement"], 120)) for c in moved]
            output.table(("claim", "state", "hole", "statement"), rows)
        for source in result["sources"]:
            if source["state"] not in ("unchanged", "verified"):
                output.say(one_line(f"{source['state']}: {source.get('problem') or source['address']}"))
        counts = Counter(source["state"] for source in result["sources"])
        output.say("Sources: " + (", ".join(f"{n} {state}" for state, n in counts.items()) or "none"))
        if any("hole" in claim for claim in moved) and result["status"] != "completed":
            output.say(f"To verify them: {sessions.resume_command(session)}")

    output.emit(as_json, result, show)
