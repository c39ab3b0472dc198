#!/usr/bin/env bash
# Usage: conda-binaries.sh NAME PACKAGE...
# Prints the directory that holds the packages' programs, installing them from conda-forge first if need be.
# NAME is that of their folder in the cache, so it should change with their versions.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/terdut-operator/$1
shift

# The marker keeps an interrupted install from being taken for a whole one.
if [ ! -e "$prefix/.complete" ]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "this needs $* from conda-forge; install micromamba, mamba or conda" >&2; exit 1; }
  echo "Installing $* from conda-forge into $prefix (once)..." >&2
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/.complete"
fi
echo "$prefix/bin"
