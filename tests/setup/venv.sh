#!/bin/sh
# Brings .venv up to requirements-dev.txt. PYTHON names the interpreter for a new one.
set -eu
cd "$(dirname "$0")/../.."

[ -x .venv/bin/python ] && cmp -s requirements-dev.txt .venv/installed.txt && exit 0

find_python() {
    for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python3.14; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return 0
    done
    echo "The tests need Python 3.11 or later: install it, or set PYTHON to its path." >&2
    return 1
}

if [ ! -x .venv/bin/pip ] || [ ! -x .venv/bin/python ]; then
    find_python
    "$python" -m venv --clear .venv
fi
echo "Installing the development libraries in .venv..." >&2
if command -v uv >/dev/null 2>&1; then
    uv pip install --quiet --python .venv/bin/python --no-deps -r requirements-dev.txt
else
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
        -r requirements-dev.txt
fi
cp requirements-dev.txt .venv/installed.txt
