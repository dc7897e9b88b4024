"""What the launcher runs. Its first argument is the name that the user typed."""

import os
import sys

if sys.hexversion < 0x030B0000:
    too_old = "Pathfinder needs Python 3.11 or later: set PATHFINDER_PYTHON to one, or unset it."
    if sys.argv[2:3] != ["hook"]:
        sys.exit(too_old)
    # Claude Code shows nothing that a failing tool server says, so a hook tells the user.
    if '"SessionStart"' in sys.stdin.read():
        sys.stdout.write('{"systemMessage": "' + too_old + '"}')
    sys.exit()

scripts = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, scripts)
del sys.argv[0]

if not os.access(scripts, os.W_OK):
    from pathfinder.core.project import cache_folder

    # With nowhere to keep its bytecode, a read-only plugin would be compiled at every start.
    if os.access(cache_folder(), os.W_OK):
        sys.pycache_prefix = os.path.join(cache_folder(), "bytecode")

from pathfinder.__main__ import main  # noqa: E402

main()
