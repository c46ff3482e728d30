import { CHECKS } from './checks/index.ts';
import type { Lead } from './engines/engine.ts';
import type { CompiledRule } from './pack.ts';
import { isPlaceholder, repeatsItsPrefix, startsOverWithin } from './placeholders.ts';
import { type Candidate, type Check, CONTEXT_LENGTH } from './rule.ts';
import { openingFinder, narrowLeads } from './leads.ts';

/** From `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A credential in a buffer. The span is the value's; `whole` is the pattern's. */
export interface Hit extends Span {
  rule: CompiledRule;
  value: string;
  whole: Span;
}

/** A rule, ready to run. Every one has every field: rules leave some out, which makes reading any of theirs slow. */
interface Expressions {
  minLength: number;
  hasValueShape: boolean;
  check: Check | undefined;
  /** The names of the pattern's groups, by number from 1. Those in `pattern` have none, which makes it far quicker. */
  groupNames: (string | undefined)[];
  /** 0 without a group named `value`. */
  valueGroup: number;
  hasNamedGroups: boolean;
  /** Where the pattern is worth trying. Left to search for itself, a RegExp runs on far past a lead. */
  findOpening: ReturnType<typeof openingFinder> | undefined;
  pattern: RegExp;
  /** The pattern again, to say where its groups lie. That costs several times as much as matching. */
  locator: RegExp;
  near: RegExp | undefined;
  notNear: RegExp | undefined;
  /** `near` again, where it is safe to search a long text for it in place of each match's context. */
  nextNear: RegExp | undefined;
}

/** An assertion may hold only at the edge of a context, and a repeat without a bound is slow on a long text. */
const EDGE_OR_ENDLESS = /\\[bB]|[$^*+]|,\}|\(\?<?[=!]/;

/** An escape, a class, or the opening of a group that captures, with its name. */
const GROUP_OPENING = /\\.|\[(?:\\.|[^\\\]])*\]|(\()(?:\?<([^=!>]+)>|(?!\?))/gs;

// Built on first use: building all of them would take longer than a small push.
const expressionsByRule = new Map<CompiledRule, Expressions>();

function expressionsOf(rule: CompiledRule): Expressions {
  let expressions = expressionsByRule.get(rule);
  if (!expressions) {
    const groupNames: Expressions['groupNames'] = [undefined];
    const unnamed = rule.pattern[0].replace(GROUP_OPENING, (text, opening?: string, name?: string) => {
      if (opening) groupNames.push(name);
      return opening ?? text;
    });
    expressions = {
      minLength: rule.minLength ?? 0,
      hasValueShape: rule.value !== undefined,
      check: rule.check ? CHECKS[rule.check]! : undefined,
      groupNames,
      valueGroup: Math.max(0, groupNames.indexOf('value')),
      hasNamedGroups: groupNames.some(Boolean),
      findOpening: rule.opening && openingFinder(rule.opening),
      pattern: new RegExp(unnamed, rule.pattern[1] + (rule.opening ? 'y' : 'g')),
      locator: new RegExp(rule.pattern[0], `${rule.pattern[1]}dy`),
      near: rule.near && new RegExp(...rule.near),
      notNear: rule.notNear && new RegExp(...rule.notNear),
      nextNear:
        rule.near && !EDGE_OR_ENDLESS.test(rule.near[0]) ? new RegExp(rule.near[0], `${rule.near[1]}g`) : undefined,
    };
    expressionsByRule.set(rule, expressions);
  }
  return expressions;
}

/** Adds to `hits` each credential whose match starts within one of the leads. */
export function confirm(bytes: Buffer, leads: Lead[], hits: Hit[]): void {
  const narrowed = narrowLeads(bytes, leads);
  const needed = narrowed.reduce((sum, lead) => sum + endOfSight(lead) - lead.first + CONTEXT_LENGTH, 0);
  const wholeText = needed > bytes.length ? bytes.toString('latin1') : undefined;
  for (const lead of narrowed) confirmLead(bytes, wholeText, lead, hits);
}

function endOfSight({ rule, last }: Lead): number {
  return last + rule.maxLength + CONTEXT_LENGTH;
}

function confirmLead(bytes: Buffer, wholeText: string | undefined, lead: Lead, hits: Hit[]): void {
  const { rule, first, last } = lead;
  const expressions = expressionsOf(rule);
  const { findOpening, pattern, nextNear, minLength, hasNamedGroups } = expressions;
  const offset = Math.max(0, first - CONTEXT_LENGTH);
  let text: string | undefined;
  let previous: RegExpExecArray | undefined;
  let value: string | undefined;
  let nearAt = -1;
  let floodEnd = 0;

  // Trying every start makes the result independent of where an engine or a chunk began.
  for (let at = first; at <= last; at++) {
    if (findOpening) at = findOpening(bytes, at, last);
    if (at === -1) return;
    text ??= wholeText?.slice(offset, endOfSight(lead)) ?? bytes.toString('latin1', offset, endOfSight(lead));
    // Any match here begins with this text, which is quicker to look at than the match is to find.
    if (at < floodEnd && repeatsItsPrefix(text.slice(at - offset, at - offset + minLength))) {
      floodEnd = Math.max(floodEnd, at + minLength);
      continue;
    }
    pattern.lastIndex = at - offset;
    const match = pattern.exec(text);
    if (!match && findOpening) continue;
    if (!match || match.index + offset > last) return;
    at = match.index + offset;

    if (!hasNamedGroups && repeatsItsPrefix(match[0])) {
      // Real tokens that run into each other look like a flood, and the first may be the only one that can match.
      const isFiller = at < floodEnd || startsOverWithin(match[0], minLength);
      floodEnd = at + match[0].length;
      if (isFiller) continue;
    }

    const contextStart = Math.max(0, match.index - CONTEXT_LENGTH);
    if (nextNear && nearAt < contextStart) {
      nextNear.lastIndex = contextStart;
      nearAt = nextNear.exec(text)?.index ?? -1;
      if (nearAt === -1) return;
    }
    if (nearAt > match.index + match[0].length + CONTEXT_LENGTH) continue;

    const span = spanOfValue(expressions, match);
    if (!previous || !isRepeat(previous, match)) value = judge(expressions, match, span);
    previous = match;
    if (value === undefined) continue;
    hits.push({
      rule,
      // A copy, since a slice would keep all of `text` in memory.
      value: Buffer.from(value, 'latin1').toString('latin1'),
      start: span.start + offset,
      end: span.end + offset,
      whole: { start: at, end: at + match[0].length },
    });
  }
}

function spanOfValue({ locator, valueGroup, hasValueShape }: Expressions, match: RegExpExecArray): Span {
  const { 0: whole, index, input } = match;
  const value = valueGroup ? match[valueGroup] : undefined;
  if (value === undefined) return { start: index, end: index + whole.length };
  const at = hasValueShape ? whole.indexOf(value) : -1;
  if (at !== -1 && (at + value.length === whole.length || !whole.includes(value, at + 1))) {
    return { start: index + at, end: index + at + value.length };
  }
  locator.lastIndex = index;
  const [start, end] = locator.exec(input)!.indices!.groups!.value!;
  return { start, end };
}

/** A verdict depends only on the match and its context, so text that repeats a prefix is judged once, not at each start. */
function isRepeat(previous: RegExpExecArray, match: RegExpExecArray): boolean {
  const overlaps = match.index < previous.index + previous[0].length;
  return (
    overlaps &&
    previous.index >= CONTEXT_LENGTH &&
    previous[0] === match[0] &&
    withContext(previous) === withContext(match)
  );
}

function withContext({ 0: whole, index, input }: RegExpExecArray): string {
  return input.slice(Math.max(0, index - CONTEXT_LENGTH), index + whole.length + CONTEXT_LENGTH);
}

/** The value in its canonical form, unless the match turns out to be no credential. */
function judge(
  { near, notNear, check, groupNames }: Expressions,
  match: RegExpExecArray,
  span: Span,
): string | undefined {
  const value = match.input.slice(span.start, span.end);
  if (!value || near?.test(withContext(match)) === false || notNear?.test(withContext(match))) return undefined;
  const verdict = check ? check(new MatchCandidate(value, match, groupNames, span)) : true;
  if (!verdict) return undefined;
  const canonical = verdict === true ? value : verdict;
  return isPlaceholder(canonical) ? undefined : canonical;
}

/** Most checks are settled by the value, so the rest is made only when it is asked for. */
class MatchCandidate implements Candidate {
  constructor(
    readonly value: string,
    private readonly match: RegExpExecArray,
    private readonly groupNames: Expressions['groupNames'],
    private readonly span: Span,
  ) {}

  get before(): string {
    return this.match.input.slice(Math.max(0, this.match.index - CONTEXT_LENGTH), this.span.start);
  }

  get after(): string {
    return this.match.input.slice(this.span.end, this.match.index + this.match[0].length + CONTEXT_LENGTH);
  }

  get groups(): Candidate['groups'] {
    const groups: Candidate['groups'] = {};
    for (let number = 1; number < this.groupNames.length; number++) {
      const name = this.groupNames[number];
      if (name) groups[name] ??= this.match[number];
    }
    return groups;
  }
}
