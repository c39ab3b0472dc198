#!/usr/bin/env bash
# `go build` that reports its progress every 15 seconds, since a first build is silent for minutes.
set -euo pipefail

# -v prints the bare name of each package that Go compiles. Any other line is a message, and passes through.
progress() {
  local line count=0 next=15
  while IFS= read -r line; do
    if [[ ! $line =~ ^[[:alnum:]._/~-]+$ ]]; then
      printf '%s\n' "$line"
    elif ((++count && SECONDS >= next)); then
      echo "  ${SECONDS}s: compiling package $count, $line"
      next=$((SECONDS + 15))
    fi
  done
}

# Go replaces the shell, so that signals reach it.
exec go build -v "$@" 2> >(progress >&2)
