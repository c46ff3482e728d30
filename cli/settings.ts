import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import { SERVER_SETTINGS, type ServerSettings } from '../control-plane/core/settings.ts';
import type { HookSettings } from '../hooks/config.ts';
import { replaceFile } from '../hooks/policy/write.ts';
import { decodeText } from './text-file.ts';

export const SETTINGS_FILE = 'forgeward.env';

const number = z.coerce.number('expected a number');

/** Every setting. docs/configuration.md describes each, and a test holds it to that. */
export const SETTINGS_SCHEMA = SERVER_SETTINGS.extend({
  FORGEWARD_HOOK_DEADLINE_SECONDS: number.positive().max(86_400).default(120),
  FORGEWARD_FAILURE_MODE: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['block', 'allow']))
    .default('block'),
  FORGEWARD_SPOOL_MAX_EVENTS: number.int().positive().default(10_000),
});

export interface Settings {
  hook: HookSettings;
  server: ServerSettings;
}

/** The environment wins over the file in the home directory. Throws one error that names every bad setting. */
export function loadSettings(home: string, environment: NodeJS.ProcessEnv = process.env): Settings {
  const given = [...Object.entries(readSettingsFile(join(home, SETTINGS_FILE))), ...Object.entries(environment)];
  const parsed = SETTINGS_SCHEMA.safeParse(Object.fromEntries(given.filter(([, value]) => value !== '')));
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join('\n'));
  }
  const values = parsed.data;
  return {
    server: values,
    hook: {
      deadlineSeconds: values.FORGEWARD_HOOK_DEADLINE_SECONDS,
      failureMode: values.FORGEWARD_FAILURE_MODE,
      spoolMaxEvents: values.FORGEWARD_SPOOL_MAX_EVENTS,
    },
  };
}

/** Sets these in the settings file and keeps its other lines. Only its owner may read it afterwards. */
export function writeSettings(home: string, values: Record<string, string>): void {
  const named = join(home, SETTINGS_FILE);
  const path = existsSync(named) ? realpathSync(named) : named;
  const text = existsSync(path) ? decodeText(readFileSync(path)).trimEnd() : '';
  const nameIn = (line: string): string => /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1]?.toUpperCase() ?? '';
  const kept = text ? text.split(/\r\n?|\n/).filter((line) => !Object.hasOwn(values, nameIn(line))) : [];
  const added = Object.entries(values).map(([name, value]) => `${name}=${value}`);
  replaceFile(path, `${[...kept, ...added].join('\n')}\n`, 0o600);
}

function readSettingsFile(path: string): Record<string, string> {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT') return {};
    throw new Error(`cannot read ${path} (${code})`, { cause });
  }
  const settings: Record<string, string> = {};
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    // Only a name of ours is ever repeated in an error: the rest of a line may be a password.
    const [, name, value] = /^\s*(?:export\s+)?(FORGEWARD_\w+)\s*=\s*(.*)$/i.exec(line) ?? [];
    if (!name) throw new Error(`${path}:${index + 1}: expected FORGEWARD_NAME=value`);
    if (!Object.hasOwn(SETTINGS_SCHEMA.shape, name.toUpperCase())) {
      throw new Error(`${path}:${index + 1}: there is no setting ${name}`);
    }
    settings[name.toUpperCase()] = (parseEnv(`VALUE=${value}`) as { VALUE?: string }).VALUE ?? '';
  }
  return settings;
}
