# Starts Python only when the call failed or may have, and some lesson has a signature.
# shellcheck shell=sh disable=SC2154 source=/dev/null

. "$root/hooks/gates/lessons.inc"
event=$(cat)
case $event in
    *'"PostToolUseFailure"'* | *'"<tool_use_error>'*) ;;
    *'"Bash"'*)
        if [ "${#event}" -lt 4000 ]; then
            case ${event%\"tool_response\"*} in *[\|\;]* | *\\n*) ;; *) exit 0 ;; esac
        else
            # Cutting a string takes bash quadratic time, so for a long one a process is cheaper.
            printf '%s\n' "$event" | grep -E '"command": ?"([^"\\]|\\.)*([|;]|\\n)' >/dev/null || exit 0
        fi
        # A pipe may have hidden the exit status, so the words must tell: those of memory/parsing/errorline.py,
        # without a first letter that may be a capital.
        case $event in
            *rror* | *ERR* | *FAIL* | *fatal* | *panic* | *xception* | *CONFLICT* | *:[0-9]:\ * | *:[0-9][0-9]:\ *) ;;
            *not\ found* | *o\ such\ * | *nknown\ * | *nrecognized* | *nvalid\ * | *llegal\ * | *nexpected\ *) ;;
            *denied* | *refused* | *not\ permitted* | *\ a\ directory* | *ile\ exists* | *not\ empty*) ;;
            *only\ file* | *o\ space* | *already\ in* | *not\ defined* | *ad\ option* | *ad\ subst* | *o\ matches*) ;;
            *nbound\ * | *tion\ fault* | *o\ rule* | *o\ module* | *mport\ cycle* | *ndefined\ * | *\ SC[0-9]*) ;;
            *not\ a\ git* | *\*\*\*\ * | *\([Hh][Tt][Tt][Pp]\ * | *not\ ok* | *sh:\ * | *\(eval\):* | *!\ \[re*) ;;
            *) exit 0 ;;
        esac
        ;;
    *) exit 0 ;;
esac
if for_every_folder is_summed_up; then
    read -r kinds <"$summary"
    case $kinds in *errors*) ;; *) exit 0 ;; esac
fi
