#!/usr/bin/env bash
# Fails on stale generated files, untidy modules, and a binary that links what is meant for tests. It changes nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0
complain() {
  echo "verify: $*" >&2
  status=1
}

# Generating in a copy, rather than asking Git what changed, works in a dirty tree and sees untracked files.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -cf - --exclude ./.git --exclude ./bin --exclude ./dist . | tar -xf - -C "$copy"
ln -s "$PWD/bin" "$copy/bin"
make -s -C "$copy" generate
diff -ru --exclude .git --exclude bin --exclude dist . "$copy" || complain "generated files are stale; run make generate"

while read -r file; do
  module=$(dirname "$file")
  go -C "$module" mod tidy -diff || complain "$file is not tidy; run go -C $module mod tidy"
done < <(find . -name go.mod -not -path './bin/*')

linked=$(go list -deps ./cmd/terdut-operator)
if grep -E '^sigs\.k8s\.io/controller-runtime|/internal/faketerdut' <<<"$linked"; then
  complain "the operator links the packages above, which are for tests only"
fi

# One call of reflect's MethodByName, as text/template makes, keeps the linker from dropping unused methods.
if go build -ldflags=-dumpdep -o /dev/null ./cmd/terdut-operator 2>&1 | grep '<ReflectMethod>' | sed -n 1,3p | grep .; then
  complain "the operator looks methods up by name, as above, which adds about 10 MB to it"
fi

go build -ldflags '-s -w' -o "$copy/binary" ./cmd/terdut-operator
if (($(wc -c <"$copy/binary") >= 38 << 20)); then
  complain "the binary has reached 38 MiB"
fi

exit "$status"
