import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Request, Response } from 'express';
import { Problem } from '../platform/http/problems.ts';
import type { Audit } from '../platform/http/route.ts';
import type { Services } from '../platform/services.ts';
import { archiveIn, type Export, statusOf } from './storage.ts';

export const ARCHIVE_TYPE = 'application/gzip';

const NO_ARCHIVE = {
  queued: 'The export has yet to start.',
  running: 'The export is still running.',
  failed: 'The export failed, so there is no archive.',
  expired: 'The archive has expired. Start another export.',
};

/** Sends the archive or one range of it, once the download is on record. Gives the status that it sent. */
export async function sendArchive(
  services: Services,
  row: Export,
  { request, response, audit }: { request: Request; response: Response; audit: Audit },
): Promise<200 | 206> {
  const state = statusOf(services, row);
  if (state !== 'ready') throw new Problem('conflict', NO_ARCHIVE[state]);
  const size = row.size!;
  const etag = `"${row.sha256}"`;
  const range = rangeOf(request, size, etag);
  const { start, end } = range ?? { start: 0, end: size - 1 };
  const status = range ? 206 : 200;

  const file = await open(archiveIn(services, row.folder!)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    throw new Problem('conflict', 'The archive is no longer on the server. Start another export.', { cause: error });
  });
  try {
    const sendsBody = request.method !== 'HEAD';
    const fields = { export_id: row.id, file_name: row.file_name, first_byte: start, last_byte: end };
    if (sendsBody) await services.db.transaction(() => audit('export.downloaded', fields));
    response.writeHead(status, {
      'Content-Type': ARCHIVE_TYPE,
      'Content-Disposition': `attachment; filename="${row.file_name}"`,
      'Content-Length': end - start + 1,
      'Accept-Ranges': 'bytes',
      ETag: etag,
      ...(range && { 'Content-Range': `bytes ${start}-${end}/${size}` }),
    });
    if (sendsBody) await pipeline(file.createReadStream({ start, end }), response);
    else response.end();
  } catch (error) {
    // A client that goes away is no fault.
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  } finally {
    await file.close();
  }
  return status;
}

/** Undefined for the whole file, which is also HTTP's answer to a range that is malformed, stale or in several parts. */
function rangeOf(request: Request, size: number, etag: string): { start: number; end: number } | undefined {
  if ((request.get('if-range') ?? etag) !== etag || !request.get('range')?.startsWith('bytes=')) return undefined;
  const ranges = request.range(size, { combine: true });
  if (ranges === -1) {
    const headers = { 'Content-Range': `bytes */${size}` };
    throw new Problem('range-not-satisfiable', `The archive has ${size} bytes.`, { headers });
  }
  return Array.isArray(ranges) && ranges.length === 1 ? ranges[0] : undefined;
}
