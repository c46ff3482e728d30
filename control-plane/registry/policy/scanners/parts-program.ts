// Measures an archive for clamd's limits, and writes out what lies in formats that clamd does not open.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ArchiveFormat } from '../../../../signatures/archives/formats.ts';
import { walkParts } from '../../../../signatures/archives/walk.ts';
import { leavesUnread, NOTICE_TEXTS } from '../../../../signatures/limits.ts';

export interface Parts {
  files: number;
  bytes: number;
  largest: number;
  unpacked: string[];
  /** Why not all of it could be looked at. */
  fault?: string;
}

/** Of xz, bzip2 and 7-Zip it opens only some kinds, and says nothing of the others. */
const isClosed = (format?: ArchiveFormat): boolean => format !== undefined && !['gzip', 'tar', 'zip'].includes(format);

const [folder, room] = process.argv.slice(2) as [string, string];
const parts: Parts = { files: 0, bytes: 0, largest: 0, unpacked: [] };
let roomLeft = Number(room);

const walk = walkParts({
  opens: () => true,
  notice(reason) {
    if (leavesUnread(reason)) parts.fault ??= `a part of it is unread (${NOTICE_TEXTS[reason]})`;
  },
  take({ format, within }) {
    const isHidden = isClosed(within.at(-1)) && !isClosed(format);
    const path = join(folder, String(parts.files++));
    const file = isHidden ? openSync(path, 'wx') : undefined;
    if (isHidden) parts.unpacked.push(path);
    let size = 0;
    return {
      write(piece) {
        parts.bytes += piece.length;
        parts.largest = Math.max(parts.largest, (size += piece.length));
        if (file === undefined) return;
        if ((roomLeft -= piece.length) >= 0) writeFileSync(file, piece);
        else parts.fault ??= 'there is no room to unpack it';
      },
      end: () => file !== undefined && closeSync(file),
    };
  },
});
for await (const piece of process.stdin as AsyncIterable<Buffer>) walk.write(piece);
walk.end();
process.stdout.write(JSON.stringify(parts));
