import type { Command } from 'commander';
import { uninstall } from '../../plugin/install/install.ts';
import type { TargetOptions } from '../../plugin/install/targets.ts';
import { contextOf, defineCommand } from '../command.ts';
import { selectedTargets, withTargetOptions } from '../target-options.ts';

export function register(program: Command): void {
  const summary = 'remove the hook from a forge or repository (default: from all that this home protects)';
  withTargetOptions(defineCommand(program, 'uninstall', summary)).action((options: TargetOptions, command: Command) => {
    const { home } = contextOf(command);
    const targets = selectedTargets(home, options);
    if (targets.length === 0) console.log(`Nothing is installed from ${home}; nothing changed.`);
    for (const target of targets) {
      const changes = uninstall(home, target);
      const outcome = changes.length > 0 ? 'is no longer protected' : 'was not protected; nothing changed';
      console.log([...changes, `The ${target.kind} at ${target.path} ${outcome}.`].join('\n'));
    }
  });
}
