import type { Package } from './purl.ts';
import type { Draft } from './shape.ts';

/** The file is no part of the identity: a package is one finding however many lockfiles hold it, and wherever they move. */
export function vulnerable(
  { name, ...affected }: Partial<Package>,
  ids: string[],
  rest: Omit<Draft, 'identity' | 'rule_id'>,
): Draft {
  const [rule_id = '', ...aliases] = new Set(ids);
  // Records of one flaw come and go, and its CVE is often assigned late. A GHSA id is the steadiest of its names.
  const sorted = ids.toSorted();
  const steadiest = sorted.find((id) => id.startsWith('GHSA-')) ?? rule_id;
  const identity = [steadiest, affected.ecosystem, name, affected.version];
  // Nobody rates the record of a malicious package.
  const severity = ids.some((id) => id.startsWith('MAL-')) ? 'critical' : rest.severity;
  return { identity, rule_id, aliases, package: name, ...affected, ...rest, severity };
}
