import { NOTICE_TEXTS } from '../../signatures/limits.ts';
import type { Finding, Place } from '../report/findings.ts';
import { positionOf } from '../report/text.ts';
import type { Report } from './scan.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

const LEVELS = { block: 'error', warn: 'warning' } as const;
/** The convention of code-scanning services, which read these as high and medium. */
const SECURITY_SEVERITIES = { block: '8.0', warn: '5.0' } as const;

/** A SARIF 2.1.0 log. It has no snippets, which would hold the values. */
export function sarifOf(report: Report, version: string): object {
  const findings = [...report.findings, ...report.overridden];
  const rules = [...new Map(findings.map((finding) => [finding.rule, finding])).values()];
  const ruleIds = rules.map(({ rule }) => rule);
  const notifications = [
    ...report.errors.map(({ path, message }) => notification('error', path, message)),
    ...report.unscanned.map((gap) => ({
      ...notification('warning', gap.member ? `${gap.path}!${gap.member}` : gap.path, NOTICE_TEXTS[gap.reason]),
      locations: [locationOf(gap)],
    })),
    ...report.skipped.map(({ path, message }) => notification('note', path, message)),
  ];
  return {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Forgeward', version, rules: rules.map(descriptorOf) } },
        invocations: [{ executionSuccessful: !report.errors.length, toolExecutionNotifications: notifications }],
        results: findings.map((finding) => resultOf(finding, ruleIds.indexOf(finding.rule))),
      },
    ],
  };
}

function descriptorOf({ rule, rule_name, action }: Finding): object {
  return {
    id: rule,
    shortDescription: { text: rule_name },
    help: { text: 'Take the value out of the file and its history. If it is real and has been shared, revoke it.' },
    defaultConfiguration: { level: LEVELS[action] },
    properties: { tags: ['security', 'secret'], 'security-severity': SECURITY_SEVERITIES[action] },
  };
}

function resultOf(finding: Finding, ruleIndex: number): object {
  const { rule, rule_name, action, line, member, holder, commit, fingerprint, override_id } = finding;
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[action],
    message: messageOf(`${rule_name} at ${positionOf(finding)}${commit ? ` in ${commit}` : ''}.`),
    // A line inside an archive's member is no line of the file.
    locations: [locationOf(finding, holder === 'file' && member === undefined ? line : undefined)],
    partialFingerprints: fingerprint ? { 'forgewardValue/v1': fingerprint } : undefined,
    suppressions: override_id ? [{ kind: 'external', justification: `Override ${override_id}` }] : undefined,
    properties: { holder, commit, member },
  };
}

function notification(level: string, path: string, reason: string): object {
  return { level, message: messageOf(`Not scanned: ${path}: ${reason}.`) };
}

/** Brackets would make a link of a file's name, and braces a placeholder. */
function messageOf(text: string): object {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

function locationOf({ holder, path }: Place, line?: number): object {
  if (holder !== 'file' && holder !== 'file name') return { logicalLocations: [{ name: holder }] };
  const encoded = Buffer.from(path).toString().split('/').map(encodeURIComponent).join('/');
  const artifactLocation = { uri: path.startsWith('/') ? `file://${encoded}` : encoded };
  return { physicalLocation: { artifactLocation, region: line === undefined ? undefined : { startLine: line } } };
}
