# Starts Python only when the command holds every word of some lesson's trigger.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
if for_every_folder is_summed_up; then
    read -r kinds <"$summary"
    case $kinds in *commands*) ;; *) exit 0 ;; esac
    event=$(cat)
    all='' fits=''
    # shellcheck disable=SC2013
    for word in $(cat "$summary"); do
        if [ "$word" = ";" ]; then
            [ -n "$all" ] && fits=yes && break
            all=yes
        elif [ -n "$all" ]; then
            case $event in *"$word"*) ;; *) all= ;; esac
        fi
    done
    [ -n "$fits" ] || exit 0
fi
