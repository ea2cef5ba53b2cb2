#!/bin/sh
# The demo's agent. It is scripted: it writes prepared files and gives prepared answers.
prompt=$(cat)
echo "working on $PLANWAVE_PURPOSE as $PLANWAVE_AGENT"
sleep 0.3

answer() { printf '%s\n' "$1"; }

review() {
    proof='cd tests && echo one | sh ../top.sh | grep -qx one'
    if [ "$PLANWAVE_PLAN" = 01-03 ] && ! sh -c "$proof" 2> /dev/null; then
        problem='top.sh works only from the root of the project'
        finding="\"task\": 1, \"file\": \"top.sh\", \"line\": 1, \"problem\": \"$problem\", \"proof\": \"$proof\""
        answer "{\"findings\": [{$finding, \"blocking\": true}]}"
    else
        answer '{"findings": []}'
    fi
}

# One verdict for each numbered item of the prompt.
verify() {
    verdicts=$(printf '%s\n' "$prompt" | sed -n '/^<items>/,/^<.items>/p' | grep '^[0-9][0-9]*\. ' | while read -r item; do
        verdict=holds evidence='count.sh and top.sh print what they should'
        case "$item/$(echo "it's" | sh count.sh)" in
        *apostrophe*/2) verdict=fails evidence='lib/words.sh:1 splits at the apostrophe' ;;
        esac
        printf '{"id": %s, "verdict": "%s", "evidence": "%s"},' "${item%%.*}" "$verdict" "$evidence"
    done)
    answer "{\"verdicts\": [${verdicts%,}]}"
}

case "$PLANWAVE_PURPOSE" in
plan) cp prepared/01-0[1-4]-PLAN.md "$PLANWAVE_PLAN_DIR"; exit ;;
plan-gaps) cp prepared/01-05-PLAN.md "$PLANWAVE_PLAN_DIR"; exit ;;
check-plans | review) review; exit ;;
verify) verify; exit ;;
fix) cat > top.sh <<'END'
. "$(dirname "$0")/lib/words.sh"
words | sort | uniq -c | sort -rn | sed -n '1s/.* //p'
END
    exit ;;
esac

mkdir -p lib tests
case "$PLANWAVE_PLAN/$PLANWAVE_TASK/$PLANWAVE_ATTEMPT" in
01-01/1/*) cat > lib/words.sh <<'END'
words() { tr -cs 'A-Za-z' '\n' | tr 'A-Z' 'a-z' | sed '/^$/d'; }
END
    ;;
01-01/2/*) cat > tests/run.sh <<'END'
set -e
. ./lib/words.sh
test "$(echo 'One, two!' | words | tail -n 1)" = two
END
    ;;
01-02/1/*) cat > count.sh <<'END'
. "$(dirname "$0")/lib/words.sh"
words | wc -l | tr -d ' '
END
    ;;
# The first attempt sorts the wrong way round and claims success, so that a check has something to catch.
01-03/1/1) cat > top.sh <<'END'
. ./lib/words.sh
words | sort | uniq -c | sort -n | sed -n '1s/.* //p'
END
    ;;
01-03/1/*) cat > top.sh <<'END'
. ./lib/words.sh
words | sort | uniq -c | sort -rn | sed -n '1s/.* //p'
END
    ;;
01-04/1/*) cat > README.md <<'END'
# Word tools

`sh count.sh < FILE` counts the words in a file, and `sh top.sh < FILE` prints the commonest.
END
    ;;
01-05/1/*) cat > lib/words.sh <<'END'
words() { tr -cs "A-Za-z'" '\n' | tr 'A-Z' 'a-z' | sed '/^$/d'; }
END
    ;;
esac
