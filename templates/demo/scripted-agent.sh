#!/bin/sh
# The demo's agent. It is scripted: it ignores its prompt and writes prepared files.
cat > /dev/null
mkdir -p lib tests
echo "working on task $PLANWAVE_TASK as $PLANWAVE_AGENT"
sleep 0.5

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
. ./lib/words.sh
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
esac
