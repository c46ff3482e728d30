import { confirm, type Hit } from './confirm.ts';
import { decodeBase64 } from './decoders/base64.ts';
import { unescapeText } from './decoders/escapes.ts';
import { narrowUtf16 } from './decoders/utf16.ts';
import type { View } from './decoders/view.ts';
import type { Engine } from './engines/engine.ts';
import { LIMITS } from './limits.ts';
import { SPECIFICITIES } from './rule.ts';

export interface BufferMatches {
  hits: Hit[];
  /** Archives found inside base64, by the offset in the buffer of the outermost encoded text. */
  archives: { start: number; bytes: Buffer }[];
  /** Set when base64 was nested past the limit. */
  tooDeep: boolean;
}

/** The decodings that may still be applied. Bounded, so that crafted text cannot multiply the work. */
interface Allowance {
  base64: number;
  escapes: number;
  utf16: boolean;
}

/** A second pass undoes one kind of escape inside the other, as in a percent-encoded JSON string. */
const FRESH = { escapes: 2, utf16: true };

/** Finds the credentials in a buffer and in what it decodes to: one hit for each, in order of position. */
export function matchBuffer(engines: Engine[], bytes: Buffer): BufferMatches {
  const found = search(engines, bytes, { ...FRESH, base64: LIMITS.base64Depth });
  return { ...found, hits: mostSpecific(found.hits) };
}

function search(engines: Engine[], bytes: Buffer, allowance: Allowance): BufferMatches {
  const found: BufferMatches = { hits: [], archives: [], tooDeep: false };

  const descend = (view: View, remaining: Allowance): void => {
    const inner = search(engines, view.bytes, remaining);
    for (const hit of inner.hits) {
      const located = view.locate(hit);
      if (located) found.hits.push(located);
    }
    for (const archive of inner.archives) found.archives.push({ ...archive, start: view.toSource(archive.start) });
    found.tooDeep ||= inner.tooDeep;
  };

  const narrowed = allowance.utf16 && narrowUtf16(bytes);
  if (narrowed) descend(narrowed, { ...allowance, utf16: false });

  const unescaped = allowance.escapes > 0 && unescapeText(bytes);
  if (unescaped) {
    descend(unescaped, { ...allowance, utf16: false, escapes: unescaped.mayHoldMore ? allowance.escapes - 1 : 0 });
  }

  const decoded = decodeBase64(bytes);
  if (decoded && allowance.base64 === 0) {
    found.tooDeep ||= decoded.holdsText;
  } else if (decoded) {
    for (const archive of decoded.archives) found.archives.push(archive);
    descend(decoded, { ...FRESH, base64: allowance.base64 - 1 });
  }

  // Last, so that of two equal hits the decoded one wins: a value then has one fingerprint however it is written.
  for (const engine of engines) {
    const leads = engine.leads(bytes);
    if (leads.length) confirm(bytes, leads, found.hits);
  }
  return found;
}

/** Of hits that overlap, keeps the one with the most specific rule; then one that blocks; then the longest. */
function mostSpecific(hits: Hit[]): Hit[] {
  if (hits.length < 2) return hits;
  const taken = new Uint8Array(hits.reduce((end, hit) => Math.max(end, hit.end), 0));
  const takes = ({ start, end }: Hit): boolean => {
    for (let at = start; at < end; at++) if (taken[at]) return false;
    for (let at = start; at < end; at++) taken[at] = 1;
    return true;
  };
  hits.sort(byStart);
  const kept: Hit[] = [];
  // Precedence is slow to tell, and matters only within a run of hits that overlap.
  for (let first = 0, next = 1; first < hits.length; first = next++) {
    for (let { end } = hits[first]!; next < hits.length && hits[next]!.start < end; next++) {
      end = Math.max(end, hits[next]!.end);
    }
    if (next === first + 1) kept.push(hits[first]!);
    else for (const hit of hits.slice(first, next).sort(byPrecedence).filter(takes).sort(byStart)) kept.push(hit);
  }
  return kept;
}

function byStart(a: Hit, b: Hit): number {
  return a.start - b.start;
}

function byPrecedence(a: Hit, b: Hit): number {
  return (
    SPECIFICITIES.indexOf(b.rule.specificity) - SPECIFICITIES.indexOf(a.rule.specificity) ||
    Number(b.rule.action === 'block') - Number(a.rule.action === 'block') ||
    b.end - b.start - (a.end - a.start) ||
    a.start - b.start ||
    Number(a.rule.id > b.rule.id) - Number(a.rule.id < b.rule.id)
  );
}
