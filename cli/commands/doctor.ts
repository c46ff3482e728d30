import type { Command } from 'commander';
import { examineHook, examineTarget } from '../../plugin/install/doctor.ts';
import type { TargetOptions } from '../../plugin/install/targets.ts';
import { contextOf, defineCommand } from '../command.ts';
import { selectedTargets, withTargetOptions } from '../target-options.ts';

export function register(program: Command): void {
  const summary = 'prove protection with a canary push, and name what is wrong';
  withTargetOptions(defineCommand(program, 'doctor', summary)).action((options: TargetOptions, command: Command) => {
    const { home, settings } = contextOf(command);
    const targets = selectedTargets(home, options);
    if (targets.length === 0) {
      console.log(`Nothing is installed from ${home}. Run "forgeward install", or name another --home.`);
      process.exitCode = 1;
      return;
    }

    const examinations = [examineHook(home, settings.hook), ...targets.map((target) => examineTarget(home, target))];
    for (const { subject, checks } of examinations) {
      console.log([subject, ...checks.map(({ status, message }) => `  ${status.padEnd(8)} ${message}`)].join('\n'));
    }
    const isWell = examinations.every(({ checks }) => checks.every(({ status }) => status !== 'problem'));
    console.log(
      isWell
        ? '\nPushes are protected.'
        : '\nProtection is not in order. Running "forgeward install" again restores the hook and its settings.',
    );
    if (!isWell) process.exitCode = 1;
  });
}
