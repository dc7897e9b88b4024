#!/bin/sh
set -eu
mkdir -p memory/gotchas
for day in 1 2 3; do
    cat <<LINE
{"timestamp": "2026-03-0${day}T10:00:00Z", "event": "tool_error", "kind": "failure", "tool": "Bash", "input": {"command": "python build.py"}, "output": "Exit code 1\\nModuleNotFoundError: No module named 'yaml'", "session": "s$day", "tool_use_id": "toolu_$day"}
LINE
done >memory/gotchas/observations.jsonl
