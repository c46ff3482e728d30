- id: forgeward
  name: Forgeward
  description: Stop a commit that adds a credential which the server would reject.
  entry: hooks/local/pre-commit.sh --staged
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: forgeward-files
  name: Forgeward (whole files)
  description: Scan whole files, old values included. For pre-commit run --all-files, where nothing is staged.
  entry: hooks/local/pre-commit.sh
  args: ["--"]
  language: script
  require_serial: true
