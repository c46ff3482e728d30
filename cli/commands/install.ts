import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../../plugin/host/files.ts';
import { install } from '../../plugin/install/install.ts';
import { METHOD_NAMES } from '../../plugin/install/methods.ts';
import type { Target } from '../../plugin/install/site.ts';
import { namedTarget, type TargetOptions } from '../../plugin/install/targets.ts';
import { type CommandContext, contextOf, defineCommand } from '../command.ts';
import { writeSettings } from '../settings.ts';
import { withTargetOptions } from '../target-options.ts';
import { decodeText } from '../text-file.ts';

interface InstallOptions extends TargetOptions {
  method?: string;
  hookOnly?: boolean;
  forgeProgram?: string;
  forgeTokenFile?: string;
}

function readToken(file: string): string {
  const token = decodeText(readFileSync(file === '-' ? 0 : file)).trim();
  if (!/^[\w.-]+$/.test(token)) throw new Error(`${file} must hold one token and nothing else`);
  return token;
}

/** Its failure leaves the hook at work, and fails the command only if an option asked for the control plane. */
async function setUpControlPlane({ home, settings }: CommandContext, target: Target, options: InstallOptions) {
  const { forgeProgram, forgeTokenFile } = options;
  try {
    const { attachToForge } = await import('../../control-plane/setup/attach.ts');
    const { changes, warnings, steps } = await attachToForge({
      home,
      target,
      settings: settings.server,
      token: forgeTokenFile ? readToken(forgeTokenFile) : settings.server.FORGEWARD_FORGE_TOKEN,
      program: forgeProgram && resolve(forgeProgram),
      saveSettings: (values) => writeSettings(home, values),
    });
    console.log(['', ...changes, 'The control plane is set up. To put it in front of the forge:'].join('\n'));
    for (const [index, step] of steps.entries()) console.log(`  ${index + 1}. ${step}`);
    for (const warning of warnings) console.error(`Warning: ${warning}`);
  } catch (cause) {
    const message = `pushes are protected, but the control plane is not set up: ${messageOf(cause)}`;
    if (forgeProgram || forgeTokenFile) throw new Error(message, { cause });
    console.error(`Warning: ${message}`);
  }
}

export function register(program: Command): void {
  const forControlPlane = (flags: string, help: string) => new Option(flags, help).conflicts(['repo', 'hookOnly']);
  withTargetOptions(
    defineCommand(program, 'install', 'protect a forge and set up the control plane, or protect one bare repository'),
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
    .action(async (options: InstallOptions, command: Command) => {
      const context = contextOf(command);
      const { home, settings } = context;
      const target = namedTarget(home, options);
      if (!target) throw new Error('say what to protect, with --forge-config APP_INI or --repo BARE');

      const result = install({ home, settings: settings.hook, target, method: options.method });
      console.log(result.changes.join('\n') || 'The hook is already installed; nothing changed.');
      for (const warning of result.warnings) console.error(`Warning: ${warning}`);
      const subject = target.kind === 'forge' ? 'Every repository of this forge' : target.path;
      console.log(`${subject} is protected (${result.method} method, ${result.engine} engine).`);
      console.log('A canary push with a credential was rejected.');
      if (target.kind === 'forge' && !options.hookOnly) await setUpControlPlane(context, target, options);
    });
}
