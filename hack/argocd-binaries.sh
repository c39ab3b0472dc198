#!/usr/bin/env bash
# Prints the directory that holds argocd and redis-server, installing them from conda-forge first if need be.
set -euo pipefail

argocd=3.4.3
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/terdut-operator/argocd-$argocd

# The marker keeps an interrupted install from being taken for a whole one.
if [ ! -e "$prefix/.complete" ]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "Argo CD comes from conda-forge; install micromamba, mamba or conda" >&2; exit 1; }
  echo "Installing Argo CD $argocd and Redis from conda-forge into $prefix (about 300 MB, once)..." >&2
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "argocd-cli=$argocd" redis-server >&2
  touch "$prefix/.complete"
fi
echo "$prefix/bin"
