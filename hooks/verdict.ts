import { CANARY_RULE_ID } from './canary.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Overrides } from './policy/overrides.ts';
import type { RuleSet } from './policy/rules.ts';
import type { Judged } from './report/findings.ts';
import type { Discovery } from './scan/finding.ts';

/** Gives each discovery its action, its fingerprint and the override that allows it. Drops those of rules set to off. */
export function judge(
  discoveries: Discovery[],
  rules: RuleSet,
  key: Buffer | undefined,
  overrides?: Overrides,
): Judged[] {
  return withoutRepeatedWarnings(discoveries, rules).flatMap((discovery) => {
    const { rule, value, path } = discovery;
    const action = rules.actionOf(rule);
    if (action === 'off') return [];
    const fingerprint = key ? fingerprintOf(key, value) : null;
    const override = rule.id === CANARY_RULE_ID ? undefined : overrides?.find(rule.id, fingerprint, path, value);
    return [{ discovery, action, fingerprint, overrideId: override?.id }];
  });
}

/** A value warns once in a file. One that blocks keeps every line, since each must go before the push can pass. */
export function withoutRepeatedWarnings(
  discoveries: Discovery[],
  { actionOf }: Pick<RuleSet, 'actionOf'>,
): Discovery[] {
  const warned = new Set<string>();
  return discoveries.filter(({ rule, value, holder, object, path, member }) => {
    if (actionOf(rule) !== 'warn') return true;
    const warning = JSON.stringify([rule.id, value, holder, object, path, member]);
    return !warned.has(warning) && warned.add(warning);
  });
}
