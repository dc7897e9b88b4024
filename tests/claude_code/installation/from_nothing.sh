#!/bin/sh
# Tries the last commit as a newcomer would: each way of installing, and the launcher's first use, in empty homes.
# It downloads from PyPI many times, so it is not part of `make test`. Arguments go to pytest.
# OTHER_PYTHON names a second interpreter to try; PIP_*, UV_*, certificate and proxy variables are passed on.
set -eu
cd "$(dirname "$0")/../../.."
make -s venv host
exec .venv/bin/pytest -v --durations=0 tests/claude_code/installation/from_nothing.py "$@"
