"""`pathfinder completion`: Tab completion for a shell."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes verbs and options in a shell.

    \b
    bash (4.4 or later): pathfinder completion bash >> ~/.bashrc
    zsh (after compinit): pathfinder completion zsh >> ~/.zshrc
    fish: pathfinder completion fish > ~/.config/fish/completions/pathfinder.fish
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "pathfinder", "_PATHFINDER_COMPLETE").source())
