# Shared by the recall, warn and write_guard gates. It leaves when the project has no memory folder.
# Python sums the lessons up in $summary (see memory/lessons/recall_index.py).
# shellcheck shell=sh disable=SC2034,SC2154,SC3013

here=${CLAUDE_PROJECT_DIR-}
summary=$cache/gates$here/.lessons

# A linked worktree has the main checkout's lessons too.
top=$here main=
while [ -n "$top" ] && [ ! -e "$top/.git" ]; do
    case $top in */*) top=${top%/*} ;; *) top= ;; esac
done
if [ -f "$top/.git" ] && IFS= read -r main <"$top/.git"; then
    main=${main#gitdir: }
    case $main in /*) ;; *) main=$top/$main ;; esac
    main=${main%/.git/worktrees/*}${here#"$top"}
fi

# Succeeds when the command does for every folder that may hold lessons.
for_every_folder() {
    [ -n "$here" ] || return 1
    for checkout in "$here" ${main:+"$main"}; do
        for folder in memory/gotchas memory/learned .pathfinder/memory/gotchas .pathfinder/memory/learned; do
            [ ! -d "$checkout/$folder" ] || "$1" "$checkout/$folder" || return 1
        done
    done
}

is_summed_up() {
    for lesson in "$1" "$1"/*.[mM][dD]; do
        [ "$summary" -nt "$lesson" ] || [ ! -e "$lesson" ] || return 1
    done
}

# Succeeds when the event holds every word of some line of a summary, after its first.
holds_a_line_of() {
    all=''
    # shellcheck disable=SC2013
    for word in $(cat "$1"); do
        if [ "$word" = ";" ]; then
            [ -n "$all" ] && return 0
            all=yes
        elif [ -n "$all" ]; then
            case $event in *"$word"*) ;; *) all= ;; esac
        fi
    done
    return 1
}

# In any other locale, bash decodes the whole event again for each pattern.
LC_ALL=C
for_every_folder false && exit 0
