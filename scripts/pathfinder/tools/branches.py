"""Tools for running research in a branch's own session from a conversation."""

import os

from pathfinder.branches import api
from pathfinder.core import addresses, strings
from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog
from pathfinder.store import Json
from pathfinder.tools.table import Call

_LOG_CHARACTERS = 4000


def branch_research(call: Call, args: Json) -> Json:
    """Start a detached run on the question, and describe it."""
    question = catalog.tidy_question(args["question"])
    run_args = ["--iterations", str(args["iterations"])] if "iterations" in args else []
    for source in args.get("sources", []):
        run_args += ["--sources", _source(call, source)]
    started = api.start_run(
        call.project,
        [*run_args, "--", question],
        branch=args.get("branch"),
        remote=args.get("host"),
        mux=args.get("mux"),
    )
    return dict(started)


def branch_list(call: Call, args: Json) -> Json:
    """List the project's workspaces."""
    return dict(api.list_workspaces(call.project))


def branch_log(call: Call, args: Json) -> Json:
    """Describe a detached run with the end of its log, and copy its research here if asked to."""
    run = api.find_run(call.project, args.get("run"))
    fetched = {"fetched": api.fetch_research(call.project, run)} if args.get("fetch") else {}
    return {**run.to_json(), **fetched, "text": strings.printable(run.log_text()[-_LOG_CHARACTERS:])}


def _source(call: Call, source: str) -> str:
    """Return a web address as it is and a path as an absolute one, since the run starts in another folder."""
    if addresses.is_web(source):
        return source
    path = call.project / os.path.expanduser(source)
    if not path.exists():
        raise Refusal(f"The source {path} does not exist. Give a file, a folder or an http(s) address.")
    return os.path.abspath(path)
