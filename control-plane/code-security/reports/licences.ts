import { createRequire } from 'node:module';
import parse from 'spdx-expression-parse';
import type { LicensePolicy } from '../findings/terms.ts';
import { looseName, type Uncovered } from '../findings/uncovered.ts';
import { type Component, type ReadOptions, ReportError } from './report.ts';
import type { Draft } from './shape.ts';

const MAX_LENGTH = 1000;
/** The parser of expressions recurses once for each. */
const MAX_LICENCES = 1000;
const load = createRequire(import.meta.url);
const SPELLINGS = new Map(
  ['spdx-license-ids', 'spdx-license-ids/deprecated', 'spdx-exceptions']
    .flatMap((list) => load(list) as string[])
    .concat('AND', 'OR', 'WITH')
    .map((id) => [id.toLowerCase(), id]),
);

/** An SPDX expression in its proper letter case, or undefined if the text is none. */
export function expressionOf(text: string): string | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const expression = text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[\w.-]+/g, (word) => SPELLINGS.get(word.toLowerCase()) ?? word);
  try {
    parse(expression);
    return expression;
  } catch {
    return undefined;
  }
}

/** Several licences all apply. A name that SPDX does not know becomes a `LicenseRef-`, which a policy can name. */
export function licenceOf(listed: (string | null | undefined)[]): string | null {
  const texts = listed.filter((text): text is string => !/^(noassertion|none|unknown|)$/i.test(text?.trim() ?? ''));
  const terms = [...new Set(texts.map((text) => expressionOf(text) ?? salvaged(text)))];
  if (terms.length < 2) return terms[0]?.replace(/^\(([^()]*)\)$/, '$1') ?? null;
  const all = terms.map((term) => (term.includes(' OR ') ? `(${term})` : term)).join(' AND ');
  if (all.split(/ (?:AND|OR) /).length > MAX_LICENCES) {
    throw new ReportError(`gives one package more than ${MAX_LICENCES} licences`, true);
  }
  return all;
}

/** One unknown name in an expression must not hide the licences beside it. */
function salvaged(text: string): string {
  const reference = (name: string): string =>
    `LicenseRef-${name
      .trim()
      .slice(0, 100)
      .replace(/[^A-Za-z0-9.]+/g, '-')}`;
  const parts = text.slice(0, MAX_LENGTH).split(/([()]| AND | OR )/);
  const mended = parts.map((part, at) => (at % 2 || !part.trim() ? part : (expressionOf(part) ?? reference(part))));
  return expressionOf(mended.join('')) ?? reference(text);
}

function termsOf(tree: parse.Info): parse.LicenseInfo[] {
  return 'license' in tree ? [tree] : [...termsOf(tree.left), ...termsOf(tree.right)];
}

/** `GPL-3.0`, `GPL-3.0+`, `GPL-3.0-only` and `GPL-3.0-or-later` are one licence to a policy. */
function keyOf({ license, exception }: parse.LicenseInfo): string {
  return license.replace(/-(only|or-later)$/, '') + (exception ? ` WITH ${exception}` : '');
}

export function violationsOf(components: Component[], policy: LicensePolicy): Draft[] {
  const keysIn = (entries: string[]): Set<string> =>
    new Set(entries.flatMap((entry) => termsOf(parse(entry)).map(keyOf)));
  const [allowed, denied] = [keysIn(policy.allow), keysIn(policy.deny)];
  /** An entry with an exception goes before one for the bare licence. */
  const ruling = (term: parse.LicenseInfo): string | undefined => {
    const key = [keyOf(term), keyOf({ license: term.license })].find((one) => denied.has(one) || allowed.has(one));
    return key && (denied.has(key) ? 'deny' : 'allow');
  };
  const holds = (tree: parse.Info, test: (term: parse.LicenseInfo) => boolean): boolean => {
    if ('license' in tree) return test(tree);
    return [tree.left, tree.right][tree.conjunction === 'or' ? 'some' : 'every']((side) => holds(side, test));
  };
  const faultOf = (licence: string | null): keyof typeof FAULTS | undefined => {
    const flagged = policy.unknown === 'flag' ? 'license-unknown' : undefined;
    if (licence === null) return flagged;
    const tree = parse(licence);
    if (!holds(tree, (term) => ruling(term) !== 'deny')) return 'license-denied';
    if (holds(tree, (term) => ruling(term) === 'allow')) return undefined;
    if (allowed.size) return 'license-not-allowed';
    const isKnown = (term: parse.LicenseInfo): boolean =>
      ruling(term) !== 'deny' && !term.license.includes('LicenseRef-');
    return holds(tree, isKnown) ? undefined : flagged;
  };

  return components.flatMap(({ name, licence, purl, ecosystem, version, paths }) => {
    const rule_id = faultOf(licence);
    if (!rule_id) return [];
    // Not the version: an exception made for a package holds until its licence changes.
    const identity = [ecosystem, name, licence];
    const [severity, verdict] = FAULTS[rule_id];
    const title = `${name}: ${licence ?? 'its licence'} ${verdict}`;
    return [{ identity, rule_id, severity, title, package: name, purl, ecosystem, version, licence, paths }];
  });
}

export const restricts = ({ allow, deny }: LicensePolicy): boolean => allow.length + deny.length > 0;

/** The packages that a policy can be held to neither way, unless it makes a finding of that. */
export function unjudged(components: Component[], { policy, ownPackages = [] }: ReadOptions): Uncovered[] {
  if (!restricts(policy) || policy.unknown === 'flag') return [];
  const own = new Set(ownPackages.map(looseName));
  return components
    .filter(({ name, licence }) => licence === null && !own.has(looseName(name)))
    .map(({ name, ecosystem }) => ({
      subject: name,
      why: 'licence not known',
      // A workflow's actions are run, and never shipped.
      isMinor: ecosystem === 'github',
      packages: [name],
    }));
}

const FAULTS = {
  'license-denied': ['high', 'is denied'],
  'license-not-allowed': ['high', 'is not among the allowed licences'],
  'license-unknown': ['medium', 'is not known'],
} as const;
