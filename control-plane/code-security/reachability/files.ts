import { open, readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';

/** Regular files and links below `root`, by relative path. No link is followed. */
export async function* walk(
  root: string,
  skipped: ReadonlySet<string> = new Set(),
  folder = '.',
): AsyncGenerator<{ path: string; isLink: boolean }> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (skipped.has(entry.name)) continue;
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory()) yield* walk(root, skipped, path);
    else if (entry.isFile() || entry.isSymbolicLink()) yield { path, isLink: entry.isSymbolicLink() };
  }
}

/** Fewer bytes where the file ends. */
export async function readPart(path: string, position: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}
