import { FINGERPRINT_PATTERN } from './fingerprint.ts';
import { Redactor } from '../report/redactor.ts';
import type { OverrideSubject } from './formats.ts';
import { knownRules, ruleSetOf } from './operator-rules.ts';
import { globMatcher } from './overrides.ts';

export const OVERRIDE_KINDS = ['path', 'rule', 'match'] as const;
export type OverrideKind = (typeof OVERRIDE_KINDS)[number];

/** What an override allows and why, with no credential in either. */
export interface OverrideRequest {
  subject: OverrideSubject;
  reason: string;
}

/** `refusal` makes the error to throw, naming the part as the caller's user knows it. No fault repeats the input. */
export function checkOverride(
  home: string,
  { kind, value, reason }: { kind: OverrideKind; value: string; reason: string },
  refusal: (part: OverrideKind | 'reason', fault: string) => Error,
): OverrideRequest {
  if (!reason.trim()) throw refusal('reason', 'must not be empty');
  const redactor = new Redactor(ruleSetOf(home).scanner.engines, []);
  const request = (subject: OverrideSubject): OverrideRequest => ({ subject, reason: redactor.redact(reason.trim()) });

  if (kind === 'rule') {
    if (knownRules(home).some(({ id }) => id === value)) return request({ kind, rule_id: value });
    throw refusal(kind, 'names no rule: the id stands in brackets in the rejection, and in forgeward rules list');
  }
  if (kind === 'match') {
    const fingerprint = value.trim().toLowerCase();
    if (FINGERPRINT_PATTERN.test(fingerprint)) return request({ kind, fingerprint });
    throw refusal(kind, 'takes the fingerprint from the rejection (32 hexadecimal digits), not the value');
  }
  if (!value.trim()) throw refusal(kind, 'must not be empty');
  if (redactor.redact(value) !== value) throw refusal(kind, 'holds a credential: use a wildcard in its place');
  try {
    globMatcher(value);
  } catch {
    throw refusal(kind, 'is not a pattern that can match a file, such as test/fixtures/**');
  }
  return request({ kind, path_pattern: value });
}
