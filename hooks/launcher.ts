import { join } from 'node:path';
import { type HookConfig, SIGNALS } from './config.ts';

export const BUNDLE_FILE = 'hook.cjs';

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The shell script that git runs. It accepts a push only on the hook's explicit word, never on an exit code. */
export function launcherScript(node: string, config: HookConfig): string {
  return `#!/bin/sh
# Forgeward's pre-receive hook. Written by "forgeward install", which replaces any change.
node=${shellQuote(node)}
bundle=${shellQuote(join(config.release, BUNDLE_FILE))}
config=${shellQuote(JSON.stringify(config))}

# Loading extra certificates alone would treble the time that Node takes to start.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS NODE_V8_COVERAGE
# A core dump would hold what was being scanned.
ulimit -c 0

obey() {
  case $1 in
    *${SIGNALS.accepted}) exit 0 ;;
    *${SIGNALS.rejected}) exit 1 ;;
  esac
}

signals=$("$node" "$bundle" "$config")
obey "$signals"
# No verdict, so it crashed. A second run applies the failure mode.
obey "$("$node" "$bundle" "$config" "$signals" </dev/null)"
echo 'Forgeward rejected this push because its hook cannot run. Ask the operator to run: forgeward doctor' >&2
exit 1
`;
}

/** The inverse of `launcherScript`. Undefined when the script is not one that it wrote. */
export function parseLauncher(script: string): { node: string; config: HookConfig } | undefined {
  const assigned = (name: string): string =>
    new RegExp(`^${name}='(.*)'$`, 'm').exec(script)?.[1]?.replaceAll(`'\\''`, "'") ?? '';
  try {
    return { node: assigned('node'), config: JSON.parse(assigned('config')) as HookConfig };
  } catch {
    return undefined;
  }
}
