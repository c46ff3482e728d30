import {
  appendFileSync,
  chmodSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { PushEvent } from './report/events.ts';

/** Grows by one byte for each event that was not kept: an append needs no lock. */
export const DROPPED_FILE = 'dropped';
export const DAMAGED_SUFFIX = '.damaged';

/** File names sort by time. */
export function eventFiles(spool: string): string[] {
  return readdirSync(spool).filter((name) => name.endsWith('.json'));
}

/** Names what draining has set aside in a spool, if anything. */
export function damagedFilesWarning(spool: string): string | undefined {
  const count = readdirSync(spool).filter((name) => name.endsWith(DAMAGED_SUFFIX)).length;
  if (count === 0) return undefined;
  const files = count === 1 ? '1 file' : `${count} files`;
  return `the events of ${files} in ${spool} could not be read: mend each *${DAMAGED_SUFFIX} and end it in .json, or delete it`;
}

export function droppedCount(spool: string): number {
  return statSync(join(spool, DROPPED_FILE), { throwIfNoEntry: false })?.size ?? 0;
}

/** Each event is a file that appears whole, so that hooks and whatever drains them need no lock. Gives those kept. */
export function appendEvents(spool: string, events: PushEvent[], maxEvents: number): PushEvent[] {
  const room = Math.max(0, maxEvents - eventFiles(spool).length);
  for (const [index, event] of events.slice(0, room).entries()) {
    const path = join(spool, `${Date.parse(event.occurred_at)}-${event.push_id}-${index}`);
    try {
      writeFileSync(`${path}.tmp`, `${JSON.stringify(event)}\n`, { flush: true });
    } catch (error) {
      countUnwritten(spool, `${path}.tmp`, event, events.length - index);
      throw error;
    }
    // The folder keeps others out; whoever drains it may be another user than the forge's.
    chmodSync(`${path}.tmp`, 0o644);
    renameSync(`${path}.tmp`, `${path}.json`);
  }
  if (events.length > room) appendFileSync(join(spool, DROPPED_FILE), '.'.repeat(events.length - room));
  return events.slice(0, room);
}

/** A full disk still has room for a file without data. Its length is the count, and its name that of a claimed one. */
function countUnwritten(spool: string, staged: string, first: PushEvent, count: number): void {
  try {
    truncateSync(staged, count);
    renameSync(staged, join(spool, `${DROPPED_FILE}-${Date.now()}-${first.id}`));
  } catch {
    rmSync(staged, { force: true });
  }
}
