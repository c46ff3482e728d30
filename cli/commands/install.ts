import { type Command, Option } from 'commander';
import { install } from '../../plugin/install/install.ts';
import { METHOD_NAMES } from '../../plugin/install/methods.ts';
import { namedTarget, type TargetOptions } from '../../plugin/install/targets.ts';
import { contextOf, defineCommand } from '../command.ts';
import { withTargetOptions } from '../target-options.ts';

export function register(program: Command): void {
  withTargetOptions(defineCommand(program, 'install', 'protect a forge or one bare repository'))
    .addOption(
      new Option('--method <name>', 'how to attach the hook (default: the best that works)').choices(METHOD_NAMES),
    )
    .action((options: TargetOptions & { method?: string }, command: Command) => {
      const { home, settings } = contextOf(command);
      const target = namedTarget(home, options);
      if (!target) throw new Error('say what to protect, with --forge-config APP_INI or --repo BARE');

      const result = install({ home, settings: settings.hook, target, method: options.method });
      console.log(result.changes.join('\n') || 'Already installed; nothing changed.');
      for (const warning of result.warnings) console.error(`Warning: ${warning}`);
      const subject = target.kind === 'forge' ? 'Every repository of this forge' : target.path;
      console.log(`${subject} is protected (${result.method} method, ${result.engine} engine).`);
      console.log('A canary push with a credential was rejected.');
    });
}
