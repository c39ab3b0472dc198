#!/usr/bin/env bash
# Prints the directory that holds kube-apiserver, etcd and kubectl, installing them first if need be.
# It tries KUBEBUILDER_ASSETS, then conda-forge, then setup-envtest. Only conda-forge has kube-controller-manager.
set -euo pipefail

kubernetes=1.34.3
root=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/terdut-operator
prefix=$cache/conda-$kubernetes

fail() {
  echo "sandbox: $*" >&2
  exit 1
}

# found prints the directory and ends the script, or says what the directory lacks.
found() {
  local binary
  for binary in kube-apiserver etcd kubectl; do
    [ -x "$1/$binary" ] || fail "$1 has no $binary; $2"
  done
  (cd "$1" && pwd)
  exit
}

from_conda() {
  echo "Installing Kubernetes $kubernetes and etcd from conda-forge into $prefix (about 150 MB, once)..." >&2
  rm -rf "$prefix"
  mkdir -p "$cache"
  "$1" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd >&2 &&
    touch "$prefix/.complete"
}

if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
  found "$KUBEBUILDER_ASSETS" "correct or unset KUBEBUILDER_ASSETS"
fi

# The marker keeps an interrupted install from being taken for a whole one.
if [ ! -e "$prefix/.complete" ]; then
  for conda in micromamba mamba conda; do
    command -v "$conda" >/dev/null || continue
    from_conda "$conda" || echo "$conda could not install them; trying setup-envtest." >&2
    break
  done
fi
if [ -e "$prefix/.complete" ]; then
  found "$prefix/bin" "delete $prefix and try again"
fi

make -s -C "$root" bin/setup-envtest >&2
use=("$root/bin/setup-envtest" use "${kubernetes%.*}.x" --bin-dir "$cache/envtest" --print path)
if ! assets=$("${use[@]}" --installed-only 2>/dev/null); then
  echo "Downloading Kubernetes ${kubernetes%.*} and etcd with setup-envtest into $cache/envtest (once)..." >&2
  assets=$("${use[@]}") ||
    fail "could not download kube-apiserver, etcd and kubectl; install micromamba, or set KUBEBUILDER_ASSETS to a directory that holds them"
fi
found "$assets" "delete $cache/envtest and try again"
