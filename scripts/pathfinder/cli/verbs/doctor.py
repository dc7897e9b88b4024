"""`pathfinder doctor`: check the machine, the installation and the project."""

from dataclasses import asdict

import click

from pathfinder.cli import output

_COLOURS = {"ok": None, "warning": "yellow", "problem": "red"}


@click.command()
@output.json_option
def command(as_json: bool) -> int:
    """Check Python, git, Claude Code, the plugin and this project's files.

    Exits 1 on a problem. A warning is about something that Pathfinder can work without.
    """
    from pathfinder.claude_code.installation import doctor
    from pathfinder.compat.api import find_legacy_sessions

    checks = doctor.run_checks(output.project_root(), find_legacy_sessions)
    healthy = all(check.status != "problem" for check in checks)

    def show() -> None:
        for check in checks:
            output.say(f"{check.status:<8} {check.name:<13} {check.detail}", colour=_COLOURS[check.status])

    output.emit(as_json, {"ok": healthy, "checks": [asdict(check) for check in checks]}, show)
    return 0 if healthy else 1
