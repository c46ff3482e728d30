#!/bin/sh
# Trivy as a pre-receive hook. It reads no history, so each new blob is first written out as a file.
files=$(mktemp -d "$PWD/trivy.XXXXXX")
trap 'rm -rf "$files"' EXIT
while read -r old new _; do
  case $old in *[!0]*) set -- "$old..$new" ;; *) set -- "$new" --not --all ;; esac
  git rev-list --objects --no-object-names --filter=object:type=blob --filter-provided-objects "$@" |
    git cat-file --batch --buffer |
    perl -e 'while (<STDIN>) {
      my ($id, $type, $size) = split;
      read STDIN, my $content, $size + 1;
      open my $file, ">", "$ARGV[0]/$id" or die $!;
      print $file $content;
    }' "$files" || exit
done
"$SCANNER" fs --scanners secret --offline-scan --skip-db-update --skip-version-check --disable-telemetry --quiet \
  --cache-dir "$CACHE" --exit-code "$FOUND" --output /dev/null "$files"
