import type { Services } from '../../../platform/services.ts';
import type { Policy } from '../rules/rule.ts';
import { clamd } from './clamd.ts';
import type { Scanner } from './scanner.ts';
import { secrets } from './secrets.ts';

export const SCANNERS = [clamd, secrets];

/** Those of the rules that are on. With only `pending_refused` on, there must still be a scan to wait for. */
export function scannersFor(services: Services, { active }: Policy, type: string): Scanner[] {
  const scanning = active.flatMap(({ rule }) => (rule.scanner ? [rule] : []));
  if (scanning.length) return [...new Set(scanning.filter((rule) => rule.covers(type)).map((rule) => rule.scanner!))];
  if (!active.some(({ rule }) => rule.name === 'pending_refused')) return [];
  return [clamd.isAvailable(services) ? clamd : secrets];
}
