# shellcheck shell=sh disable=SC2154 source=/dev/null
# Sourced before every Write and Edit. Python starts only for one of our agents, a research document,
# or a path that a lesson may name.
# Inside a JSON string a quote is escaped, so a file's content can't pass for either.
# `read` would spare the fork, but takes a system call for every byte of the file being written.
event=$(cat)
case $event in
    *'"agent_type":"pathfinder:'* | *'"agent_type": "pathfinder:'*) ;;
    *'research.md"'* | *'/research-'*'.md"'*) ;;
    *)
        : "${CLAUDE_PROJECT_DIR:=$PWD}"
        . "$root/hooks/gates/lessons.inc"
        if for_every_folder is_summed_up; then
            read -r kinds <"$summary"
            case $kinds in *paths*) ;; *) exit 0 ;; esac
            holds_a_line_of "$summary-paths" || exit 0
        fi
        ;;
esac
