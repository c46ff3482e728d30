import { createHash } from 'node:crypto';
import { chmod, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../host/files.ts';

const TIMEOUT_MS = 30 * 60_000;

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
    throw new Error(`cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** Saves the program at `url`, provided that it has the SHA-256 published beside it. */
export async function downloadProgram(url: string, path: string, report: (step: string) => void): Promise<void> {
  const [expected] = /^[0-9a-f]{64}\b/.exec(await (await get(`${url}.sha256`)).text()) ?? [];
  if (!expected) throw new Error(`${url}.sha256 holds no SHA-256`);

  const response = await get(url);
  const totalBytes = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  const draft = `${path}.partial`;
  await mkdir(dirname(path), { recursive: true });
  const file = await open(draft, 'w', 0o600);
  try {
    let receivedBytes = 0;
    let reportedTenths = 0;
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      await file.appendFile(chunk);
      receivedBytes += chunk.length;
      const tenths = totalBytes ? Math.floor((10 * receivedBytes) / totalBytes) : 0;
      if (tenths > reportedTenths) report(`Downloaded ${tenths * 10}%`);
      reportedTenths = tenths;
    }
    if (hash.digest('hex') !== expected) throw new Error(`${url} does not have its published SHA-256`);
    await chmod(draft, 0o755);
    await rename(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
