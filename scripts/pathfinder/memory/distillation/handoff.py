"""The note that lets another conversation carry on the work."""

import os
import re
from pathlib import Path

from pathfinder import git, store
from pathfinder.core import clock, strings
from pathfinder.core.redact import redact

FOLDER = "docs/handoffs"


def write_note(root: Path, title: str, state: str, context: str, next_steps: list[str]) -> str:
    """Save the note, free of secrets, and return its path in the project."""
    now, title = clock.now(), strings.one_line(redact(title))
    note = store.render(
        "handoff.md.j2",
        title=title,
        now=now,
        branch=(git.attempt(root, "branch", "--show-current") or "").strip(),
        commit=(git.head(root) or "")[:12],
        state=redact(state).strip(),
        context=redact(context).strip(),
        next_steps=[redact(step) for step in next_steps],
        korean=strings.is_korean(f"{title} {state}"),
    )
    slug = strings.slug(re.sub(r"[\W_]", " ", title), words=6, separator="-") or "handoff"
    name = f"{FOLDER}/{now[:10]}-{now[11:19].replace(':', '')}-{slug}"
    with store.transaction(root) as save:
        while os.path.lexists(root / f"{name}.md"):
            name += "-again"
        save.write(f"{name}.md", note)
    return f"{name}.md"
