# Starts Python only when the command holds every word of some lesson's trigger.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
if [ -n "$current" ]; then
    triggers= fits=
    {
        read -r _
        while read -r words; do triggers="$triggers$words ; "; done
    } <"$summary"
    [ -n "$triggers" ] || exit 0
    event=$(cat)
    all=yes
    for word in $triggers; do
        if [ "$word" = ";" ]; then
            [ -n "$all" ] && fits=yes && break
            all=yes
        elif [ -n "$all" ]; then
            case $event in *"$word"*) ;; *) all= ;; esac
        fi
    done
    [ -n "$fits" ] || exit 0
fi
