import type { Lead } from './engines/engine.ts';
import type { ByteRanges, CompiledRule, ValueShape } from './pack.ts';
import { CONTEXT_LENGTH } from './rule.ts';

/**
 * Turns an engine's leads into the least work for the patterns, and loses no match. No stretch is left for a rule to
 * search twice, nor one with nothing in reach that could be its value.
 */
export function narrowLeads(bytes: Buffer, leads: Lead[]): Lead[] {
  const byRule = new Map<CompiledRule, Lead[]>();
  for (const lead of leads) {
    let own = byRule.get(lead.rule);
    if (!own) byRule.set(lead.rule, (own = []));
    if (lead.rule.value) addWhereValuesLie(bytes, lead, lead.rule.value, own);
    else own.push(lead);
  }
  const narrowed: Lead[] = [];
  for (const own of byRule.values()) addJoined(own, narrowed);
  return narrowed;
}

/** Adds one rule's leads, with those that touch as one. */
function addJoined(leads: Lead[], kept: Lead[]): void {
  let previous: Lead | undefined;
  for (const { rule, first, last } of leads.sort((a, b) => a.first - b.first)) {
    if (previous && first <= previous.last + 1) previous.last = Math.max(previous.last, last);
    else kept.push((previous = { rule, first, last }));
  }
}

const valueTables = new Map<ValueShape, Uint8Array>();

function addWhereValuesLie(bytes: Buffer, { rule, first, last }: Lead, shape: ValueShape, leads: Lead[]): void {
  let table = valueTables.get(shape);
  if (!table) valueTables.set(shape, (table = tableOf([shape.ranges])));
  const end = Math.min(bytes.length, last + shape.lead + shape.minLength);
  for (let from = first; from <= last; ) {
    const value = findRun(bytes, table, shape.minLength, from, end);
    if (value === -1) return;
    // Where values crowd, finding each would cost more than it saves.
    const reach = Math.min(last, value + CONTEXT_LENGTH);
    leads.push({ rule, first: Math.max(from, value - shape.lead), last: reach });
    from = reach + 1;
  }
}

/**
 * Where `length` bytes in a row are first marked in the table, or -1. It looks backwards from where a run would have to
 * reach, and so skips most of ordinary text.
 */
export function findRun(bytes: Buffer, table: Uint8Array, length: number, from: number, end: number): number {
  let start = from;
  let checkedEnd = from;
  while (start + length <= end) {
    let at = start + length - 1;
    while (at >= checkedEnd && table[bytes[at]!] !== 0) at--;
    if (at < checkedEnd) return start;
    checkedEnd = start + length;
    start = at + 1;
  }
  return -1;
}

/** Gives the first offset from `from` to `last` at which the bytes fit the opening, or -1. */
export function openingFinder(opening: ByteRanges[]): (bytes: Buffer, from: number, last: number) => number {
  const table = tableOf(opening);
  const lastOffset = opening.length - 1;
  return (bytes, from, last) => {
    const end = Math.min(bytes.length, last + lastOffset + 1);
    // Bit n is set while the latest n + 1 bytes fit the opening's first n + 1 sets.
    let fitting = 0;
    for (let at = from; at < end; at++) {
      fitting = ((fitting << 1) | 1) & table[bytes[at]!]!;
      if (fitting >> lastOffset) return at - lastOffset;
    }
    return -1;
  };
}

/** For each byte, a bit for each of the sets that it is in. */
function tableOf(sets: ByteRanges[]): Uint8Array {
  const table = new Uint8Array(256);
  for (const [index, ranges] of sets.entries()) {
    for (let at = 0; at < ranges.length; at += 2) {
      for (let byte = ranges.charCodeAt(at); byte <= ranges.charCodeAt(at + 1); byte++) table[byte]! |= 1 << index;
    }
  }
  return table;
}
