"""`pathfinder call`: the model's tools, for scripts."""

import os
import sys

import click

from pathfinder.cli import output
from pathfinder.core import bundle, files
from pathfinder.core.errors import Refusal, explain
from pathfinder.server.stdio import MAX_MESSAGE_BYTES
from pathfinder.tools.table import Call, invoke


@click.command()
@click.argument("tool", required=False)
@click.option("--describe", is_flag=True, help="Print the tool's description and input schema.")
@output.json_option
def command(tool: str | None, describe: bool, as_json: bool) -> int:
    """Call one of the model's tools: JSON on stdin, JSON on stdout.

    With no TOOL, lists them. A refusal is {"errors": [...]} with exit status 1.
    """
    specs = bundle.tool_specs()
    if tool is None:
        tools = [{"name": name, "description": spec["description"]} for name, spec in specs.items()]
        result: dict[str, object] = {"tools": tools}
    elif describe and tool in specs:
        result = specs[tool]
    else:
        try:
            call = Call(output.project_root(), os.environ.get("CLAUDE_CODE_SESSION_ID"))
            result = invoke(tool, call, _arguments() if tool in specs else {})
        except Exception as error:
            output.print_json({"errors": explain(error)})
            return 1
    output.print_json(result)
    return 0


def _arguments() -> object:
    raw = sys.stdin.buffer.read(MAX_MESSAGE_BYTES + 1)
    if len(raw) > MAX_MESSAGE_BYTES:
        raise Refusal(f"The input is over the limit of {MAX_MESSAGE_BYTES:,} bytes. Send less at once.")
    return files.parse_json(files.decode(raw, "The input").strip() or "{}", "The input")
