import { NOTICE_TEXTS } from '../../signatures/limits.ts';
import type { Finding, Gap, Place } from './findings.ts';

const NAMED_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Escapes what could steer a terminal or reorder a line. Accents and other scripts stay as they are. */
export function printable(text: string): string {
  return text.replace(/[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return (
      NAMED_ESCAPES[character] ?? (code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code.padStart(4, '0')}`)
    );
  });
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function pathOf({ path, member }: Pick<Place, 'path' | 'member'>): string {
  return printable(member === undefined ? path : `${path}!${member}`);
}

export function positionOf(finding: Pick<Finding, 'path' | 'member' | 'line'> & { holder: string }): string {
  if (finding.holder === 'file name') return `${pathOf(finding)} (in the name)`;
  return finding.holder === 'ref name' ? finding.path : `${pathOf(finding)}:${finding.line}`;
}

export function describeFinding(finding: Finding): string[] {
  const { rule, rule_name, holder, commit, fingerprint } = finding;
  const objectLabel = holder.startsWith('tag') ? 'object     ' : 'commit     ';
  return [
    `  ${printable(rule_name)} (${rule})`,
    `    at          ${positionOf(finding)}`,
    ...(commit ? [`    ${objectLabel} ${commit}`] : []),
    ...(fingerprint ? [`    fingerprint ${fingerprint}`] : []),
  ];
}

export function describeGap(gap: Gap): string {
  return `  ${pathOf(gap)}: ${NOTICE_TEXTS[gap.reason]}`;
}
