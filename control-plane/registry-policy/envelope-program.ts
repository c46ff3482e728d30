import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Declared, openEnvelope } from '../../plugin/package-uploads.ts';
import type { HeldFile } from './holding.ts';

export interface OpenedEnvelope {
  files: HeldFile[];
  declared: Declared[];
}

export type EnvelopeAnswer = OpenedEnvelope | { fault: string };

const MOST_FILES = 16;

const [folder, type, contentType] = process.argv.slice(2) as [string, string, string];
const files: HeldFile[] = [];

async function keep(content: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
  const file = { path: join(folder, `part-${files.length}`), sha256: '' };
  if (files.push(file) > MOST_FILES) throw new Error('too many files');
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const piece of content) {
      hash.update(piece);
      yield piece;
    }
  }
  await pipeline(hashed, createWriteStream(file.path));
  file.sha256 = hash.digest('hex');
}

const body = process.stdin.pipe(new PassThrough());
const declared = await openEnvelope(type, contentType, body, keep).catch(() => undefined);
// The answer counts only once the whole body has been taken.
process.stdin.unpipe().resume();
const fault =
  files.length > MOST_FILES
    ? `the upload holds more than ${MOST_FILES} files`
    : `the body is not a well-formed ${type} upload`;
process.stdout.write(JSON.stringify((declared ? { files, declared } : { fault }) satisfies EnvelopeAnswer));
