import { readFileSync, rmSync } from 'node:fs';
import { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import type { Command } from 'commander';
import { hookPaths } from '../../hooks/home.ts';
import { listRules, loadRules } from '../../hooks/local/rules.ts';
import { causeOf } from '../../hooks/local/source.ts';
import { counted, printable } from '../../hooks/report/text.ts';
import { contextOf, defineCommand } from '../command.ts';
import { formatTable } from '../table.ts';
import { installedHome } from './override.ts';

export function register(program: Command): void {
  const group = defineCommand(program, 'rules', "change rules' actions and add rules of your own");

  defineCommand(group, 'load', 'check a rules file and put it in place of the last one; it governs the next push')
    .argument('<file>', 'YAML or JSON')
    .option('--check', 'check the file and change nothing')
    .action(async (file: string, { check }: { check?: boolean }, command: Command) => {
      const home = check ? undefined : installedHome(command);
      const { actions, pack } = await loadRules(file, readText(file), home);
      const content = `${counted(pack.rules.length, 'rule')} of your own and ${counted(Object.keys(actions).length, 'action')}`;
      console.log(check ? `The file is in order: ${content}.` : `Loaded ${content}. They govern the next push.`);
    });

  defineCommand(group, 'list', 'list every rule with the action in force')
    .option('--json', 'print JSON')
    .action(({ json }: { json?: boolean }, command: Command) => {
      const { rules, notices } = listRules(contextOf(command).home);
      const rows = rules.map(({ id, name, action, default_action, source }) => [
        id,
        action === default_action ? action : `${action} (was ${default_action})`,
        source,
        printable(name),
      ]);
      console.log(json ? JSON.stringify({ rules }) : formatTable(['ID', 'ACTION', 'SOURCE', 'NAME'], rows));
      for (const { path, message } of notices) console.error(`forgeward: ${path}: ${message}`);
    });

  defineCommand(group, 'reset', 'go back to the built-in rules and their actions').action(
    (_options: object, command: Command) => {
      rmSync(hookPaths(installedHome(command)).operatorRules, { force: true });
      console.log('The built-in rules and their actions govern the next push.');
    },
  );
}

function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new Error(`cannot read ${file}: ${causeOf(cause)}`, { cause });
  }
}
