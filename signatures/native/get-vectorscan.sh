#!/bin/sh
# Gets Vectorscan and a compiler for the build, from Debian's packages or else from conda-forge.
# Exits 1 with the reason when it cannot; the build then uses the portable engine.
set -u

prefix=${FORGEWARD_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/forgeward}/vectorscan

has() { command -v "$1" >/dev/null 2>&1; }

has_library() {
  for folder in "${FORGEWARD_VECTORSCAN_PREFIX:-/usr}" /usr/local "$prefix"; do
    [ -f "$folder/include/hs/hs.h" ] && return 0
  done
  return 1
}

has_library && has "${CXX:-c++}" && exit 0

if [ "$(id -u)" = 0 ] && has apt-get; then
  echo "Installing Vectorscan and a compiler with apt-get..." >&2
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq libvectorscan-dev g++ >/dev/null && exit 0
fi

if ! has "${CXX:-c++}"; then
  echo "Vectorscan's addon needs a C++ compiler (Debian: apt-get install g++)." >&2
  exit 1
fi
has_library && exit 0

if has micromamba; then
  echo "Installing Vectorscan from conda-forge..." >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge vectorscan=5.4 && exit 0
fi

echo "Vectorscan is missing (Debian: apt-get install libvectorscan-dev; or put micromamba on PATH)." >&2
exit 1
