// Measures an archive for clamd's limits, and writes out what lies in formats that clamd does not open.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ArchiveFormat } from '../../../signatures/archives/formats.ts';
import { walkParts } from '../../../signatures/archives/walk.ts';
import { leavesUnread, NOTICE_TEXTS } from '../../../signatures/limits.ts';

export interface Parts {
  files: number;
  bytes: number;
  largest: number;
  unpacked: string[];
  /** Why not all of it could be looked at. */
  fault?: string;
}

/** Distributions ship clamd without RAR. */
const CLOSED_TO_CLAMD = new Set<ArchiveFormat | undefined>(['ar', 'rpm', 'zstd', 'rar', 'rar5']);

const [folder, room] = process.argv.slice(2) as [string, string];
const parts: Parts = { files: 0, bytes: 0, largest: 0, unpacked: [] };
let roomLeft = Number(room);

const walk = walkParts({
  opens: ({ format }) => format !== 'git',
  notice(reason) {
    if (leavesUnread(reason)) parts.fault ??= `a part of it is unread (${NOTICE_TEXTS[reason]})`;
  },
  take({ format, within }) {
    const isHidden = CLOSED_TO_CLAMD.has(within.at(-1)) && !CLOSED_TO_CLAMD.has(format);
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
