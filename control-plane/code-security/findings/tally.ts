// A scan keeps what it reported in 17 bytes a finding: its severity's rank and its fingerprint. A commit or digest can
// then be judged again after a dismissal or a new threshold, though its target has moved on.
import { SEVERITIES, type Severity } from './terms.ts';

const ENTRY_BYTES = 17;

export type Counts = Record<Severity, number>;

export function tallyOf(reported: { severity: Severity; fingerprint: string }[]): Uint8Array {
  const tally = Buffer.alloc(reported.length * ENTRY_BYTES);
  reported.forEach(({ severity, fingerprint }, index) => {
    tally[index * ENTRY_BYTES] = SEVERITIES.indexOf(severity);
    tally.write(fingerprint, index * ENTRY_BYTES + 1, 'hex');
  });
  return tally;
}

export function noCounts(): Counts {
  return { critical: 0, high: 0, medium: 0, low: 0, unknown: 0 };
}

export function addToCounts(counts: Counts, tally: Buffer, leftOut: Set<string>): void {
  for (let at = 0; at < tally.length; at += ENTRY_BYTES) {
    if (leftOut.size && leftOut.has(tally.toString('hex', at + 1, at + ENTRY_BYTES))) continue;
    counts[SEVERITIES[tally[at]!]!]++;
  }
}
