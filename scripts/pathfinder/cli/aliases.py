"""The other names that the program answers to."""

ALIASES = {
    "pathfinder-research": "run",
    "pathfinder-status": "status",
    "pathfinder-report": "report",
    "pathfinder-cleanup": "cleanup",
}


def expand(program: str, arguments: list[str]) -> list[str]:
    """Rewrite the arguments of an alias, such as `pathfinder-status`, as those of `pathfinder`."""
    if program not in ALIASES:
        return arguments
    if program == "pathfinder-report" and arguments and not arguments[0].startswith(("-", "research_")):
        return ["report", "--output", *arguments]
    return [ALIASES[program], *arguments]
