import { type Command, Option } from 'commander';
import type { Target } from '../plugin/install/site.ts';
import { namedTarget, recordedTargets, type TargetOptions } from '../plugin/install/targets.ts';

export function withTargetOptions(command: Command): Command {
  return command
    .addOption(new Option('--forge-config <app.ini>', 'every repository of this Gitea or Forgejo').conflicts('repo'))
    .option('--work-path <dir>', "the forge's work path, when its app.ini has no WORK_PATH")
    .option('--repo <bare>', 'one plain bare repository');
}

/** The target that the options name, or else all that were installed from this home. */
export function selectedTargets(home: string, options: TargetOptions): Target[] {
  const named = namedTarget(home, options);
  return named ? [named] : recordedTargets(home);
}
