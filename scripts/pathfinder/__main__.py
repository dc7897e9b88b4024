"""Picks the way in. Hooks and the tool server start without any third-party import."""

import gc
import os
import sys


def main() -> None:
    if os.name == "nt" or sys.platform == "win32":
        # An installed wheel starts here, and not in the launcher.
        sys.exit(
            "Pathfinder does not run on native Windows. "
            "Use WSL ('wsl --install'), and install Claude Code there."
        )
    # Imports and ledgers make many objects that live on, and the default would walk them over and over.
    gc.set_threshold(100_000)
    arguments = sys.argv[1:]
    status = 0
    if arguments[:1] == ["hook"] and len(arguments) == 2:
        from pathfinder.hooks.entry import run

        run(arguments[1])
    elif arguments == ["serve"]:
        from pathfinder.server.stdio import serve

        serve()
    else:
        status = _command_line(os.path.basename(sys.argv[0]), arguments)
    gc.freeze()  # or the interpreter walks them all once more on its way out
    sys.exit(status)


def _command_line(program: str, arguments: list[str]) -> int:
    from pathfinder.core import bootstrap
    from pathfinder.core.errors import Refusal

    try:
        bootstrap.activate(lambda line: print(line, file=sys.stderr))
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        if "--json" in arguments or arguments[:1] == ["call"]:
            import json

            print(json.dumps({"errors": refusal.problems}))
        return 1
    except KeyboardInterrupt:
        return 130

    from pathfinder.cli import aliases, main

    return main.run(aliases.expand(program, arguments))


if __name__ == "__main__":
    main()
