import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { replaceFileAsync } from '../../hooks/files.ts';
import { download } from '../host/download.ts';
import { messageOf } from '../host/files.ts';

const LIMITS = { maxBytes: 2 ** 30, timeoutMs: 30 * 60_000 };

async function* verified(url: string, report: (step: string) => void): AsyncGenerator<Uint8Array> {
  const [expected] = /^[0-9a-f]{64}\b/.exec(await text(download(`${url}.sha256`, LIMITS))) ?? [];
  if (!expected) throw new Error('no SHA-256 is published beside it');
  const hash = createHash('sha256');
  let [totalBytes, receivedBytes, reportedTenths] = [0, 0, 0];
  for await (const chunk of download(url, { ...LIMITS, onAnswer: (_url, bytes) => (totalBytes = bytes) })) {
    hash.update(chunk);
    yield chunk;
    receivedBytes += chunk.length;
    const tenths = totalBytes ? Math.floor((10 * receivedBytes) / totalBytes) : 0;
    if (tenths > reportedTenths) report(`Downloaded ${tenths * 10}%`);
    reportedTenths = tenths;
  }
  if (hash.digest('hex') !== expected) throw new Error('it does not have its published SHA-256');
}

/** Saves the program at `url`, provided that it has the SHA-256 published beside it. */
export async function downloadProgram(url: string, path: string, report: (step: string) => void): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await replaceFileAsync(path, verified(url, report), 0o755).catch((cause: unknown) => {
    throw new Error(`cannot get ${url}: ${messageOf(cause)}`, { cause });
  });
}
