# shellcheck shell=sh
# Sourced after each batch of tool calls, in a branch's terminal session only. It shares the shell of
# `recall`, so that no other session pays for a second one. Python starts only if the state may change.

record=
{ read -r record <"$PATHFINDER_AGENTS/$PPID.json"; } 2>/dev/null
case $record in
    *'"state": "working"'*) ;;
    *)
        event=$(cat)
        printf '%s\n' "$event" | PATHFINDER_AGENT_PID=$PPID "$CLAUDE_PLUGIN_ROOT/pathfinder" hook agent
        # The next hook needs the event too.
        exec <<EVENT
$event
EVENT
        ;;
esac
