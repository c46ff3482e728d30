#!/bin/sh
# gitleaks as a pre-receive hook. It reads the added lines from git log, which sees the quarantine.
while read -r old new _; do
  case $old in *[!0]*) range="$old..$new" ;; *) range="$new --not --all" ;; esac
  "$SCANNER" git --no-banner --redact --log-level=error --exit-code="$FOUND" --log-opts="$range" . || exit
done
