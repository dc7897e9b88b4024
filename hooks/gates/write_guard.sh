# shellcheck shell=sh
# Sourced before every Write and Edit. Python starts only for one of our agents or a research document.
# Inside a JSON string a quote is escaped, so a file's content can't pass for either.
# `read` would spare the fork, but takes a system call for every byte of the file being written.
event=$(cat)
case $event in
    *'"agent_type":"pathfinder:'* | *'"agent_type": "pathfinder:'*) ;;
    *'research.md"'* | *'/research-'*'.md"'*) ;;
    *) exit 0 ;;
esac
