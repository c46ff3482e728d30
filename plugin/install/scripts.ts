import { shellWord } from '../host/files.ts';

export const SCRIPT_HEADER = '#!/bin/sh\n# Written by "forgeward install"; "forgeward uninstall" removes it.\n';

/** A script and not a link: git skips a dangling link, whereas this rejects the push when the hook is gone. */
export function scanScript(launcher: string): string {
  return `${SCRIPT_HEADER}exec ${shellWord(launcher)}\n`;
}

/** Stands in for one hook and runs the one that git would have run: in `hooksPath`, or else in the repository. */
export function dispatcherScript(name: string, launcher: string, hooksPath: string | undefined): string {
  const folder = hooksPath ? shellWord(hooksPath) : '"${GIT_DIR:-$(git rev-parse --git-dir)}"/hooks';
  const findNext = [`next=${folder}/${shellWord(name)}`, '[ -x "$next" ] || exit 0'];
  const lines =
    name === 'pre-receive'
      ? [
          'updates=$(cat) || exit 1',
          `printf '%s\\n' "$updates" | ${shellWord(launcher)} || exit 1`,
          ...findNext,
          `printf '%s\\n' "$updates" | "$next" "$@"`,
        ]
      : [...findNext, 'exec "$next" "$@"'];
  return `${SCRIPT_HEADER}${lines.join('\n')}\n`;
}
