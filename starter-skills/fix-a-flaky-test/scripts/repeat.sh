#!/bin/sh
# Usage: repeat.sh COUNT COMMAND...
count=${1:?give the number of runs, then the command}
shift
logs=$(mktemp -d)
failed=0
for run in $(seq "$count"); do
  if "$@" >"$logs/$run.log" 2>&1; then rm "$logs/$run.log"; else failed=$((failed + 1)); fi
done
echo "$failed of $count runs failed. Their output is in $logs"
[ "$failed" -eq 0 ]
