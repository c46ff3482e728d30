import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { loadSettings, type Settings } from './settings.ts';

export interface CommandContext {
  home: string;
  homeIsDefault: boolean;
  readonly settings: Settings;
}

const HOME_HELP =
  'the home directory (default: FORGEWARD_HOME, /var/lib/forgeward for root, or ~/.local/share/forgeward)';

export function withHomeOption(command: Command): Command {
  return command.option('--home <dir>', HOME_HELP);
}

export function defineCommand(parent: Command, name: string, summary: string): Command {
  return withHomeOption(parent.command(name).description(summary));
}

export function contextOf(command: Command): CommandContext {
  const chosen = command.optsWithGlobals<{ home?: string }>().home || process.env.FORGEWARD_HOME;
  const home = resolve(chosen || defaultHome());
  let settings: Settings | undefined;
  return {
    home,
    homeIsDefault: !chosen,
    // Read when first used: a developer running `scan` may not be allowed to read the server's settings.
    get settings() {
      settings ??= loadSettings(home);
      return settings;
    },
  };
}

function defaultHome(): string {
  if (process.getuid?.() === 0) return '/var/lib/forgeward';
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'forgeward');
}
