"""The `pathfinder` command: finds the verb, and turns every failure into a message and an exit status."""

import importlib
import io
import os
import pkgutil
import shlex
import sys

import click

from pathfinder.cli import groups, output, verbs
from pathfinder.core import bundle
from pathfinder.core.errors import explain


class _Verbs(groups.Group):
    """Imports only the verb that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(verbs.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{verbs.__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find the verb. Failing that, suggest the nearest one, or `run` for what looks like a question."""
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            name = error.command_name
            if " " in name:
                advice = f"A verb comes first. To research this: pathfinder run {shlex.quote(name)}"
                raise click.UsageError(advice, ctx) from None
            raise click.NoSuchCommand(name, possibilities=self.list_commands(ctx), ctx=ctx) from None


@click.group(
    "pathfinder",
    cls=_Verbs,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(bundle.version(), message="pathfinder %(version)s")
@output.json_option
@click.pass_context
def pathfinder(context: click.Context, as_json: bool) -> None:
    """Research and memory in which every statement can be checked.

    With no verb, shows what is going on in this project and what to do next.
    """
    if context.invoked_subcommand is None:
        from pathfinder.cli import overview

        overview.show(as_json)
    elif as_json:
        raise click.UsageError("Put --json after the verb.")


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status. No error escapes as a traceback."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = pathfinder.main(arguments, prog_name="pathfinder", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        output.note("Stopped.")
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        problems = explain(error)
        if "--json" in arguments:
            output.print_json({"errors": problems})
        output.note("\n".join(problems))
        return 1
    return status if isinstance(status, int) else 0
