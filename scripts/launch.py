"""What the launcher runs. Its first argument is the name that the user typed."""

import os
import sys

if sys.hexversion < 0x030B0000:
    sys.exit("Pathfinder needs Python 3.11 or later: set PATHFINDER_PYTHON to one.")

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
del sys.argv[0]

from pathfinder.__main__ import main  # noqa: E402

main()
