#!/bin/sh
# Has the Claude Code at $1 validate the plugin and the marketplace, with a scratch home and nothing inherited.
set -eu
cd "$(dirname "$0")/../.."

if [ ! -x "$1" ]; then
    echo "Claude Code is not at $1, so the plugin was not validated." >&2
    [ "${CI-}" != true ]
    exit
fi
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
for manifest in .claude-plugin/plugin.json .claude-plugin/marketplace.json; do
    if ! env -i PATH=/usr/bin:/bin HOME="$home" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$1" plugin validate --strict "$manifest" >"$home/said" 2>&1; then
        cat "$home/said"
        exit 1
    fi
    echo "claude plugin validate --strict $manifest: passed"
done
