# Shared by the recall and warn gates, with builtins only. It leaves when the project has no lessons.
# Python sums the lessons up in $summary (see memory/lessons/cards.py); $current says whether that still holds.
# shellcheck shell=sh disable=SC2034,SC2154

here=${CLAUDE_PROJECT_DIR-}
summary=$cache/gates$here/.lessons
current=
if [ -n "$here" ]; then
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
    any= current=yes
    for checkout in "$here" ${main:+"$main"}; do
        for folder in memory/gotchas memory/learned .pathfinder/memory/gotchas .pathfinder/memory/learned; do
            [ -d "$checkout/$folder" ] || continue
            [ "$summary" -nt "$checkout/$folder" ] || current=
            for lesson in "$checkout/$folder"/*.md; do
                [ "$summary" -nt "$lesson" ] && any=yes && continue
                [ -e "$lesson" ] && any=yes current=
            done
        done
    done
    [ -n "$any" ] || exit 0
fi
