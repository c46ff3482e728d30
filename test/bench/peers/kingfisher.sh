#!/bin/sh
# Kingfisher as a pre-receive hook. It reads objects without git and so misses the quarantine, which a small
# repository of its own therefore borrows. The compiled rules stay cached between pushes.
view=$PWD/kingfisher.git
[ -d "$view" ] || mkdir -p "$view/objects/info" "$view/refs/heads"
printf '%s\n' "$GIT_QUARANTINE_PATH" "$PWD/objects" >"$view/objects/info/alternates"
printf '[core]\nbare = true\n' >"$view/config"
echo 'ref: refs/heads/main' >"$view/HEAD"
unset GIT_DIR GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH
while read -r old new _; do
  echo "$new" >"$view/refs/heads/main"
  case $old in *[!0]*) set -- --branch "$new" --since-commit "$old" ;; *) set -- ;; esac
  "$SCANNER" scan --no-validate --no-update-check --turbo --quiet --redact --rule-cache-dir "$CACHE" \
    --output /dev/null "$@" "$view" </dev/null
  code=$?
  [ $code = 200 ] && exit "$FOUND"
  [ $code = 0 ] || exit $code
done
