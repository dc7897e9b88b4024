# Starts Python only when the command holds every word of some lesson's trigger.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
if for_every_folder is_summed_up; then
    read -r kinds <"$summary"
    case $kinds in *commands*) ;; *) exit 0 ;; esac
    event=$(cat)
    holds_a_line_of "$summary" || exit 0
fi
