# Starts Python only when the call failed or may have, and some lesson has a signature.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
event=$(cat)
case $event in
    *'"PostToolUseFailure"'* | *'"<tool_use_error>'*) ;;
    *'"Bash"'*)
        case $event in *[\|\;]*'"tool_response"'*) ;; *) exit 0 ;; esac
        # A pipe may have hidden the exit status, so the words must tell.
        case $event in
            *[Ee]rror* | *ERR* | *FAIL* | *fatal* | *panic* | *CONFLICT* | *:[0-9]:\ * | *:[0-9][0-9]:\ *) ;;
            *not\ found* | *[Nn]o\ such* | *[Uu]nknown* | *nrecognized* | *denied* | *No\ module* | *not\ ok*) ;;
            *) exit 0 ;;
        esac
        ;;
    *) exit 0 ;;
esac
if for_every_folder is_summed_up; then
    read -r kinds <"$summary"
    case $kinds in *errors*) ;; *) exit 0 ;; esac
fi
