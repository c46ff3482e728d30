import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import { type Command, Option } from 'commander';
import { isRoot } from '../../plugin/host/accounts.ts';
import { messageOf } from '../../plugin/host/files.ts';
import { install } from '../../plugin/install/install.ts';
import { METHOD_NAMES } from '../../plugin/install/methods.ts';
import { takeOverHome } from '../../plugin/install/home-owner.ts';
import { openSite, type Target } from '../../plugin/install/site.ts';
import type { TargetOptions } from '../../plugin/install/targets.ts';
import { type CommandContext, contextOf, defineCommand } from '../command.ts';
import { loadSettings, SETTINGS_FILE, writeSettings } from '../settings.ts';
import { selectedTargets, withTargetOptions } from '../target-options.ts';

interface InstallOptions extends TargetOptions {
  method?: string;
  hookOnly?: boolean;
  forgeProgram?: string;
  forgeTokenFile?: string;
  systemd?: boolean;
  user?: string;
  unitDir?: string;
}

const UNIT_FOLDER = '/etc/systemd/system';
const PROGRAM: [string, string] = [process.execPath, fileURLToPath(new URL('../main.js', import.meta.url))];

const asksForControlPlane = ({ forgeProgram, forgeTokenFile, systemd }: InstallOptions): boolean =>
  Boolean(forgeProgram || forgeTokenFile || systemd);

function readToken(file: string): string {
  const token = decodeText(readFileSync(file === '-' ? 0 : file)).trim();
  if (!/^[\w.-]+$/.test(token)) throw new Error(`${file} must hold one token and nothing else`);
  return token;
}

/** A unit has no environment but the settings file. */
function settingsOutsideTheFile(home: string): string[] {
  const inFile = loadSettings(home, {}).server;
  return Object.entries(loadSettings(home).server)
    .filter(([name, value]) => !isDeepStrictEqual(value, Reflect.get(inFile, name)))
    .map(([name]) => `the service will not have ${name} from this environment: put it in ${join(home, SETTINGS_FILE)}`);
}

/** Its failure leaves the hook at work, and fails the command only if an option asked for the control plane. */
async function setUpControlPlane({ home, settings }: CommandContext, target: Target, options: InstallOptions) {
  const { forgeProgram, forgeTokenFile, systemd } = options;
  try {
    const { settleServerUser } = await import('../../control-plane/operations/setup/ownership.ts');
    const { writeUnits } = await import('../../control-plane/operations/setup/service.ts');
    const service = { home, target, settings: settings.server, program: PROGRAM };
    const users = { named: options.user, forge: openSite(target).account };
    if (systemd) for (const change of settleServerUser(home, settings.server, users).changes) console.log(change);
    const { attachToForge } = await import('../../control-plane/operations/setup/attach.ts');
    const { changes, warnings, steps } = await attachToForge({
      home,
      target,
      settings: settings.server,
      token: forgeTokenFile ? readToken(forgeTokenFile) : settings.server.FORGEWARD_FORGE_TOKEN,
      program: forgeProgram && resolve(forgeProgram),
      hasUnit: systemd,
      saveSettings: (values) => writeSettings(home, values),
    });
    if (systemd) {
      changes.push(...writeUnits({ ...service, settings: loadSettings(home).server }, options.unitDir ?? UNIT_FOLDER));
      warnings.push(...settingsOutsideTheFile(home));
    }
    console.log(['', ...changes, 'The control plane is set up. To put it in front of the forge:'].join('\n'));
    for (const [index, step] of steps.entries()) console.log(`  ${index + 1}. ${step}`);
    for (const warning of warnings) console.error(`Warning: ${warning}`);
  } catch (cause) {
    const message = `pushes are protected, but the control plane is not set up: ${messageOf(cause)}`;
    if (asksForControlPlane(options)) throw new Error(message, { cause });
    console.error(`Warning: ${message}`);
  }
}

async function installOne(context: CommandContext, target: Target, options: InstallOptions): Promise<void> {
  const result = install({ home: context.home, settings: context.settings.hook, target, method: options.method });
  console.log(result.changes.join('\n') || 'The hook is already installed; nothing changed.');
  for (const warning of result.warnings) console.error(`Warning: ${warning}`);
  const subject = target.kind === 'forge' ? 'Every repository of this forge' : target.path;
  console.log(`${subject} is protected (${result.method} method, ${result.engine} engine).`);
  console.log('A canary push with a credential was rejected.');
  if (target.kind === 'forge' && !options.hookOnly) await setUpControlPlane(context, target, options);
}

async function installAll(options: InstallOptions, command: Command): Promise<void> {
  const context = contextOf(command);
  for (const change of takeOverHome(context.home)) console.log(change);
  const targets = selectedTargets(context.home, options);
  if (targets.length === 0) throw new Error('say what to protect, with --forge-config APP_INI or --repo BARE');
  if (!options.systemd && (options.user ?? options.unitDir)) throw new Error('--user and --unit-dir go with --systemd');
  if (options.systemd && !isRoot()) throw new Error('--systemd needs root');
  if (options.systemd && !targets.some(({ kind }) => kind === 'forge')) {
    throw new Error('--systemd is for the control plane of a forge: name one with --forge-config APP_INI');
  }
  // An upgrade adds no control plane that was not there.
  const isWanted =
    Boolean(options.forgeConfig ?? context.settings.server.FORGEWARD_FORGE_URL) || asksForControlPlane(options);
  const each = { ...options, hookOnly: options.hookOnly ?? !isWanted };
  if (targets.length === 1) return installOne(context, targets[0]!, each);

  // One that was deleted or is broken must not keep the others from their upgrade.
  const faults: string[] = [];
  for (const target of targets) {
    await installOne(context, target, each).catch((error: unknown) => faults.push(messageOf(error)));
  }
  if (faults.length > 0) throw new Error([`${faults.length} of ${targets.length} failed:`, ...faults].join('\n  '));
}

export function register(program: Command): void {
  const forControlPlane = (flags: string, help: string) => new Option(flags, help).conflicts(['repo', 'hookOnly']);
  withTargetOptions(
    defineCommand(
      program,
      'install',
      'protect a forge and set up the control plane, or protect one bare repository (default: upgrade all that this home protects)',
    ),
  )
    .addOption(
      new Option('--method <name>', 'how to attach the hook (default: the best that works)').choices(METHOD_NAMES),
    )
    .option('--hook-only', 'do not set up the control plane')
    .addOption(
      forControlPlane('--forge-program <path>', 'the gitea or forgejo program, which makes our service account'),
    )
    .addOption(
      forControlPlane('--forge-token-file <file>', "a site administrator's token to use instead; - reads stdin"),
    )
    .addOption(forControlPlane('--systemd', 'give the control plane a user and systemd units; starts nothing'))
    .option(
      '--user <name>',
      "with --systemd: the server's user (default: the one who has its files, or a new one, forgeward)",
    )
    .option('--unit-dir <dir>', `with --systemd: where the units go (default: ${UNIT_FOLDER})`)
    .action(installAll);
}
