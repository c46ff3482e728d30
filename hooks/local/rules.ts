import { builtInScanner } from '../../signatures/index.ts';
import type { Action } from '../../signatures/rule.ts';
import type { RuleFile } from '../../signatures/rule-file/check.ts';
import { CANARY_RULE_ID } from '../canary.ts';
import type { RuleAction } from '../policy/formats.ts';
import { builtInRules, storeOperatorRules } from '../policy/operator-rules.ts';
import { Redactor } from '../report/redactor.ts';
import { printable } from '../report/text.ts';
import { localPolicy } from './policy.ts';
import type { Remark } from './source.ts';

export interface ListedRule {
  id: string;
  name: string;
  action: RuleAction;
  default_action: Action;
  source: 'built-in' | 'operator';
}

/** Checks the text of a rules file and, given a home directory, stores it there. A refused file changes nothing. */
export async function loadRules(name: string, text: string, home: string | undefined): Promise<RuleFile> {
  // Loaded here, so that no other command waits for the YAML and RegExp parsers.
  const { checkRuleFile } = await import('../../signatures/rule-file/check.ts');
  const { engines } = builtInScanner();
  const checked = checkRuleFile(text, { rules: builtInRules(), engines, fixedIds: [CANARY_RULE_ID] });
  if ('faults' in checked) {
    const redactor = new Redactor(engines, []);
    const faults = checked.faults.map((fault) => `  ${printable(redactor.redact(fault))}`);
    throw new Error([`${name} was refused, and nothing has changed:`, ...faults].join('\n'));
  }
  if (home !== undefined) storeOperatorRules(home, checked.actions, checked.pack);
  return checked;
}

export function listRules(home: string): { rules: ListedRule[]; notices: Remark[] } {
  const { rules, ownRules, skipped } = localPolicy(home);
  const listed = [...builtInRules().sort((a, b) => (a.id < b.id ? -1 : 1)), ...ownRules].map(
    (rule): ListedRule => ({
      id: rule.id,
      name: rule.name,
      action: rules.actionOf(rule),
      default_action: rule.action,
      source: ownRules.includes(rule) ? 'operator' : 'built-in',
    }),
  );
  return { rules: listed, notices: skipped };
}
