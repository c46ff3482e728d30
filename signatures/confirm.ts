import { CHECKS } from './checks/index.ts';
import type { Lead } from './engines/engine.ts';
import type { CompiledRule } from './pack.ts';
import { isPlaceholder } from './placeholders.ts';
import { CONTEXT_LENGTH } from './rule.ts';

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

interface Expressions {
  pattern: RegExp;
  near: RegExp | undefined;
  notNear: RegExp | undefined;
}

// Built on first use: building all of them would take longer than a small push.
const expressionsByRule = new Map<CompiledRule, Expressions>();

function expressionsOf(rule: CompiledRule): Expressions {
  let expressions = expressionsByRule.get(rule);
  if (!expressions) {
    expressions = {
      pattern: new RegExp(rule.pattern[0], `${rule.pattern[1]}dg`),
      near: rule.near && new RegExp(...rule.near),
      notNear: rule.notNear && new RegExp(...rule.notNear),
    };
    expressionsByRule.set(rule, expressions);
  }
  return expressions;
}

/** Adds to `hits` each credential whose match starts within the lead. */
export function confirm(bytes: Buffer, { rule, first, last }: Lead, hits: Hit[]): void {
  const { pattern } = expressionsOf(rule);
  const offset = Math.max(0, first - CONTEXT_LENGTH);
  const text = bytes.toString('latin1', offset, last + rule.maxLength + CONTEXT_LENGTH);
  const judgeOnce = repeatingJudge(rule, text);
  pattern.lastIndex = first - offset;
  for (let match = pattern.exec(text); match && match.index + offset <= last; match = pattern.exec(text)) {
    const whole = { start: match.index, end: match.index + match[0].length };
    const [start, end] = match.indices?.groups?.value ?? [whole.start, whole.end];
    const value = judgeOnce(match, { start, end });
    if (value !== undefined) {
      hits.push({
        rule,
        // A copy, since a slice would keep all of `text` in memory.
        value: Buffer.from(value, 'latin1').toString('latin1'),
        start: start + offset,
        end: end + offset,
        whole: { start: whole.start + offset, end: whole.end + offset },
      });
    }
    // Trying every start makes the result independent of where an engine or a chunk began.
    pattern.lastIndex = match.index + 1;
  }
}

/** A verdict depends only on the match and its context, so text that repeats a prefix is judged once, not at each start. */
function repeatingJudge(rule: CompiledRule, text: string): (match: RegExpExecArray, span: Span) => string | undefined {
  let previous: { visible: string; lead: number; verdict: string | undefined } | undefined;
  return (match, span) => {
    const lead = Math.min(match.index, CONTEXT_LENGTH);
    const visible = text.slice(match.index - lead, match.index + match[0].length + CONTEXT_LENGTH);
    if (previous?.lead !== lead || previous.visible !== visible) {
      previous = { visible, lead, verdict: judge(rule, text, match, span) };
    }
    return previous.verdict;
  };
}

/** The value in its canonical form, unless the match turns out to be no credential. */
function judge(rule: CompiledRule, text: string, match: RegExpExecArray, { start, end }: Span): string | undefined {
  const { near, notNear } = expressionsOf(rule);
  const from = Math.max(0, match.index - CONTEXT_LENGTH);
  const to = match.index + match[0].length + CONTEXT_LENGTH;
  const value = text.slice(start, end);
  if (!value || near?.test(text.slice(from, to)) === false || notNear?.test(text.slice(from, to))) return undefined;
  const candidate = { value, before: text.slice(from, start), after: text.slice(end, to), groups: match.groups ?? {} };
  const verdict = rule.check ? CHECKS[rule.check]!(candidate) : true;
  if (!verdict) return undefined;
  const canonical = verdict === true ? value : verdict;
  return isPlaceholder(canonical) ? undefined : canonical;
}
