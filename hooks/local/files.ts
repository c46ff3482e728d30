import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import type { Scanner } from '../../signatures/scanner.ts';
import { decodePath } from '../scan/finding.ts';
import type { Progress } from './progress.ts';
import { causeOf, type Scanned } from './source.ts';
import { bytesOf, Walker } from './walk.ts';

const PIECE_BYTES = 1024 * 1024;

type Content = Iterable<Buffer> | AsyncIterable<Buffer>;

/** Scans files as they are on disk, and `-` for standard input. One that cannot be read does not stop the others. */
export async function scanFiles(
  paths: string[],
  scanner: Scanner,
  progress: Progress,
  includeIgnored: boolean,
): Promise<Scanned> {
  const pathsInRepository = new Map<string, string>();
  const scanned: Scanned = { credentials: [], unscanned: [], skipped: [], errors: [], pathsInRepository };
  const walker = new Walker(includeIgnored);
  const scratch = Buffer.allocUnsafe(PIECE_BYTES);
  const seen = new Set<string>();

  async function scanOne(path: string, pathInRepository: string, content: () => Content): Promise<void> {
    const file = scanner.open();
    try {
      for await (const piece of content()) {
        file.write(piece);
        progress.bytes += piece.length;
        progress.tick();
      }
      progress.count++;
    } catch (error) {
      scanned.errors.push({ path, message: causeOf(error) });
    }
    file.end();
    const { matches, notices } = file.result();
    const inName = scanner.scan(bytesOf(pathInRepository)).matches;
    for (const match of inName) scanned.credentials.push({ holder: 'file name', path, ...match });
    for (const match of matches) scanned.credentials.push({ holder: 'file', path, ...match });
    for (const notice of notices) scanned.unscanned.push({ holder: 'file', path, ...notice });
    if (matches.length || inName.length) pathsInRepository.set(path, decodePath(pathInRepository));
  }

  for (const named of new Set(paths)) {
    if (named === '-') {
      await scanOne('(standard input)', '', () => process.stdin);
      continue;
    }
    for await (const entry of walker.entriesOf(named)) {
      const path = decodePath(entry.path);
      if ('message' in entry) {
        scanned[entry.kind === 'error' ? 'errors' : 'skipped'].push({ path, message: entry.message });
      } else if (!seen.has(entry.kind + entry.path)) {
        // Only several paths can overlap.
        if (paths.length > 1) seen.add(entry.kind + entry.path);
        const onDisk = bytesOf(entry.path);
        // Of a symbolic link, git stores the text and not the target.
        const content = (): Content =>
          entry.kind === 'link' ? [readlinkSync(onDisk, 'buffer')] : piecesOf(onDisk, scratch);
        await scanOne(path, entry.pathInRepository, content);
      }
    }
  }
  return scanned;
}

function* piecesOf(path: Buffer, scratch: Buffer): Generator<Buffer, void> {
  const file = openSync(path, 'r');
  try {
    for (let length = readSync(file, scratch); length > 0; length = readSync(file, scratch)) {
      // A copy, since the scanner may keep a piece.
      yield Buffer.from(scratch.subarray(0, length));
    }
  } finally {
    closeSync(file);
  }
}
