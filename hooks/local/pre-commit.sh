#!/bin/sh
# The pre-commit framework runs this from its own checkout of one revision, which the first run builds.
# Its Node support would install the package without the tools that build it.
set -eu

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
built=$checkout/build/.built-for-pre-commit

if [ ! -e "$built" ]; then
  echo "Building Forgeward, once for this revision" >&2
  if ! (
    cd "$checkout" &&
      npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-update-notifier &&
      npm run --silent build
  ) >&2; then
    echo "forgeward: the build failed; it needs Node.js 20.19 or later and npm" >&2
    exit 2
  fi
  : >"$built"
fi
exec node "$checkout/build/cli/main.js" scan "$@"
