import type { ComponentChildren, VNode } from 'preact';
import { useAddress } from '../shell/router.ts';
import { Badge, Empty, Field, inWords, type Tone, type Values } from '../ui/index.ts';

const STATES_BY_TONE: Partial<Record<Tone, string>> = {
  danger: 'critical high reachable failed blocked found flagged overdue rejected',
  warning: 'medium retrying would_block pending_refused unscannable paused expired awaiting_payment',
  success: 'unreachable delivered up_to_date allowed clean ready succeeded approved won paid active accepted',
  info: 'attempting delivering queued running pending registered awaiting_invoice trial production',
};

/** One of the API's words for a state, in the same colour on every page. */
export function Status({ is }: { is: string }): VNode {
  const tone = Object.entries(STATES_BY_TONE).find(([, states]) => states.split(' ').includes(is))?.[0];
  return <Badge tone={tone as Tone | undefined}>{inWords(is)}</Badge>;
}

/** A cell's second line. */
export function Note({ children }: { children: ComponentChildren }): VNode {
  return <div class="muted">{children}</div>;
}

export function inWordsEach(values: readonly string[]): Record<string, string> {
  return Object.fromEntries(values.map((value) => [value, inWords(value)]));
}

/** A filter's options. */
export function anyOf(...values: string[]): Record<string, string> {
  return { '': 'Any', ...inWordsEach(values) };
}

/** An `<Empty>` that blames the filters while there are any. */
export function NothingListed(props: { title: string; children: ComponentChildren }): VNode {
  return useAddress().search ? (
    <Empty title="Nothing matches">Change or clear the filters.</Empty>
  ) : (
    <Empty {...props} />
  );
}

interface Period {
  since?: string;
  until?: string;
}

export function PeriodFields({ since, until }: Period): VNode {
  return (
    <>
      <Field name="since" label="From" type="datetime-local" value={since} />
      <Field name="until" label="Before" type="datetime-local" value={until} />
    </>
  );
}

/** The fields hold the reader's local time. What is no time at all goes on, for the API to explain. */
export function withUtcPeriod<Given extends Period>(filters: Given): Given {
  const utc = (time?: string): string | undefined => time && (new Date(time).toJSON() ?? time);
  return { ...filters, since: utc(filters.since), until: utc(filters.until) };
}

export function linesOf(values: Values, name: string): string[] {
  return values
    .text(name)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

export function countOf(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

export function sizeOf(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  const size = (bytes / 1024 ** power).toLocaleString(undefined, { maximumFractionDigits: 1 });
  return `${size}\u00a0${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

const EUROS = new Intl.NumberFormat(undefined, { style: 'currency', currency: 'EUR' });

export function euros(amount: string | null): string | null {
  return amount && EUROS.format(Number(amount));
}

/** A day of the calendar, which is the same in every zone. */
export function dayOf(day: string | null): string | null {
  return day && new Date(day).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
}

/** Indented if it is JSON. */
export function JsonText({ text }: { text: string }): VNode {
  try {
    return <pre>{JSON.stringify(JSON.parse(text), null, 2)}</pre>;
  } catch {
    return <pre>{text}</pre>;
  }
}
