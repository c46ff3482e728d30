import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isNamedInside, namesInside } from '../../../plugin/package-names.ts';
import { type Declared, isEnvelope, openEnvelope } from '../../../plugin/package-uploads.ts';
import type { HeldFile } from './holding.ts';

export interface OpenedEnvelope {
  files: HeldFile[];
  declared: Declared[];
}

export type EnvelopeAnswer = OpenedEnvelope | { fault: string };

const MOST_FILES = 16;

const [bodyPath, type, contentType, address] = process.argv.slice(2) as [string, string, string, string];
const folder = dirname(bodyPath);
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

async function read(): Promise<Declared[]> {
  const declared = isEnvelope(type, contentType)
    ? await openEnvelope(type, contentType, createReadStream(bodyPath), keep)
    : [];
  if (!isNamedInside(type)) return declared;
  for (const path of files.length ? files.map((file) => file.path) : [bodyPath]) {
    declared.push(...(await namesInside(type, path, address)));
  }
  return declared;
}

const declared = await read().catch(() => undefined);
const fault =
  files.length > MOST_FILES
    ? `the upload holds more than ${MOST_FILES} files`
    : `the body is not a well-formed ${type} upload`;
process.stdout.write(JSON.stringify((declared ? { files, declared } : { fault }) satisfies EnvelopeAnswer));
