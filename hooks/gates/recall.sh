# Starts Python only when some lesson has a signature, and the call failed or may have.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
if [ -n "$current" ]; then
    read -r known <"$summary"
    [ "$known" = errors ] || exit 0
    event=$(cat)
    case $event in
        *'"PostToolUseFailure"'* | *'"<tool_use_error>'*) ;;
        *'"Bash"'*)
            case $event in *[\|\;]*'"tool_response"'*) ;; *) exit 0 ;; esac
            # A pipe may have hidden the exit status, so the words must tell.
            case $event in
                *[Ee]rror* | *ERR* | *FAIL* | *fatal* | *panic* | *CONFLICT* | *:[0-9]:\ * | *:[0-9][0-9]:\ * | \
                    *not\ found* | *[Nn]o\ such* | *[Uu]nknown* | *nrecognized* | *denied* | *No\ module* | *not\ ok*) ;;
                *) exit 0 ;;
            esac
            ;;
        *) exit 0 ;;
    esac
fi
