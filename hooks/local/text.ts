import type { Finding } from '../report/findings.ts';
import { counted, describeFinding, describeGap, positionOf, printable } from '../report/text.ts';
import type { Report } from './scan.ts';
import type { Remark } from './source.ts';

const SKIPPED_SHOWN = 5;

/** What a person reads. `amount` says how much was scanned. */
export function textOf({ findings, overridden, unscanned, skipped, errors }: Report, amount: string): string {
  const blocked = findings.filter(({ action }) => action === 'block');
  const warned = findings.filter(({ action }) => action === 'warn');
  const verdict = findings.length
    ? `${blocked.length} blocking, ${counted(warned.length, 'warning')}`
    : errors.length
      ? 'nothing found so far'
      : 'nothing that would block a push';
  return `${[
    ...section(`${counted(blocked.length, 'credential')} would block a push:`, blocked.flatMap(describeFinding)),
    ...section('Warnings, which do not stop a push:', warned.flatMap(describeFinding)),
    ...section('Allowed by an override:', overridden.map(describeOverridden)),
    ...section('Could not look inside:', unscanned.map(describeGap)),
    ...section('Left out:', describeSkipped(skipped)),
    `Scanned ${amount}: ${verdict}.${errors.length ? ' The scan is incomplete.' : ''}`,
  ].join('\n\n')}\n`;
}

export function describeError({ path, message }: Remark): string {
  return printable(`cannot scan ${path || '""'}: ${message}`);
}

function section(heading: string, lines: string[]): string[] {
  return lines.length ? [[heading, ...lines].join('\n')] : [];
}

function describeOverridden(finding: Finding): string {
  return `  ${positionOf(finding)}: ${printable(finding.rule_name)} (override ${finding.override_id})`;
}

function describeSkipped(skipped: Remark[]): string[] {
  return [...new Set(skipped.map(({ message }) => message))].map((reason) => {
    const paths = skipped.filter(({ message }) => message === reason).map(({ path }) => path);
    const more = paths.length > SKIPPED_SHOWN ? ` and ${paths.length - SKIPPED_SHOWN} more` : '';
    return printable(`  ${paths.slice(0, SKIPPED_SHOWN).join(', ')}${more}: ${reason}`);
  });
}
