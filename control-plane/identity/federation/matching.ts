import type { RowOf } from '../../platform/database/table.ts';
import type { federationRules } from '../tables.ts';
import type { FederatedIdentity } from '../../platform/http/principal.ts';

export type FederationRule = RowOf<typeof federationRules>;
export type Claims = Record<string, unknown> & { sub: string };

/** `*` stands for any run of characters. No regular expression, so no pattern can be slow. */
export function matchesPattern(pattern: string, value: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return value === pattern;
  if (!value.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = value.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return value.length - last.length >= position && value.endsWith(last);
}

/** A list, such as `groups`, matches when one of its items does. */
function matchesClaim(pattern: string, claim: unknown): boolean {
  return [claim]
    .flat()
    .some((item) => ['string', 'number', 'boolean'].includes(typeof item) && matchesPattern(pattern, String(item)));
}

/** Rules only add: an identity gets the most that any rule which matches it gives. */
export function accessByRules(rules: FederationRule[], claims: Claims): Omit<FederatedIdentity, 'issuer' | 'subject'> {
  const matching = rules.filter(
    (rule) =>
      (rule.subject === null || matchesPattern(rule.subject, claims.sub)) &&
      Object.entries(rule.claims).every(([name, pattern]) => matchesClaim(pattern, claims[name])),
  );
  const permissions = new Map<number, 'read' | 'write'>();
  for (const { id, permission } of matching.flatMap(({ repositories }) => repositories)) {
    if (permissions.get(id) !== 'write') permissions.set(id, permission);
  }
  return {
    role: matching.some(({ role }) => role === 'owner') ? 'owner' : 'member',
    repositories: [...permissions].map(([id, permission]) => ({ id, permission })),
    images: [...new Set(matching.flatMap(({ images }) => images ?? []))],
    ruleIds: matching.map(({ id }) => id),
  };
}
