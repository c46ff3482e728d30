import { appendFileSync, readdirSync, renameSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../files.ts';
import type { PushEvent } from '../report/events.ts';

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
      // The folder keeps others out; whoever drains it may be another user than the forge's.
      replaceFile(`${path}.json`, `${JSON.stringify(event)}\n`, 0o644);
    } catch (error) {
      countUnwritten(spool, event, events.length - index);
      throw error;
    }
  }
  if (events.length > room) appendFileSync(join(spool, DROPPED_FILE), '.'.repeat(events.length - room));
  return events.slice(0, room);
}

/** A full disk still has room for a file without data. Its length is the count, and its name that of a claimed one. */
function countUnwritten(spool: string, first: PushEvent, count: number): void {
  try {
    replaceFile(join(spool, `${DROPPED_FILE}-${Date.now()}-${first.id}`), '', 0o644, (staged, path) => {
      truncateSync(staged, count);
      renameSync(staged, path);
    });
  } catch {
    // The caller reports the first fault.
  }
}
