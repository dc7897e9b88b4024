"""Tools for running research in a branch's own session from a conversation."""

import os

from pathfinder.branches.runs import run as runs
from pathfinder.branches.runs import start
from pathfinder.branches.workspaces import listing
from pathfinder.core import strings
from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog
from pathfinder.store import Json
from pathfinder.tools.table import Call

_LOG_CHARACTERS = 4000


def branch_research(call: Call, args: Json) -> Json:
    question = catalog.tidy_question(args["question"])
    words = ["--iterations", str(args["iterations"])] if "iterations" in args else []
    for source in args.get("sources", []):
        words += ["--sources", _source(call, source)]
    return start.start(
        call.project,
        [*words, "--", question],
        branch=args.get("branch"),
        host=args.get("host"),
        mux=args.get("mux"),
    )


def branch_list(call: Call, args: Json) -> Json:
    return listing.of_project(call.project)


def branch_log(call: Call, args: Json) -> Json:
    run = runs.find(call.project, args.get("run"))
    fetched = {"fetched": runs.fetch(call.project, run)} if args.get("fetch") else {}
    return {**run.report(), **fetched, "text": strings.printable(run.text()[-_LOG_CHARACTERS:])}


def _source(call: Call, source: str) -> str:
    """The run starts in another folder, so a path must be absolute."""
    if source.startswith(("http://", "https://")):
        return source
    path = call.project / os.path.expanduser(source)
    if not path.exists():
        raise Refusal(f"The source {path} does not exist. Give a file, a folder or an http(s) address.")
    return os.path.abspath(path)
