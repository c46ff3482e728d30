import { createHash, type Hash } from 'node:crypto';
import { parse as parseForm } from 'node:querystring';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import express, { type Request, type Response } from 'express';
import { invalidField, Problem } from './problems.ts';
import type { Route } from './route.ts';

export const DEFAULT_MAX_BODY_BYTES = 256 * 1024;

export const MEDIA_TYPES = { json: 'application/json', form: 'application/x-www-form-urlencoded' } as const;
const ACCEPTED_TYPES = { json: [MEDIA_TYPES.json, '+json'], form: [MEDIA_TYPES.form] };

/** A request without a body counts as an empty object, so that the missing fields are named. */
export async function readBody(
  route: Partial<Pick<Route, 'method' | 'bodyFormat' | 'maxBodyBytes'>>,
  request: Request,
  response: Response,
): Promise<unknown> {
  const format = route.bodyFormat === 'form' ? 'form' : 'json';
  if (request.is(ACCEPTED_TYPES[format]) === false && request.headers['content-length'] !== '0') {
    throw new Problem('unsupported-media-type', `Send the body with "Content-Type: ${MEDIA_TYPES[format]}".`);
  }
  const bytes = await readBytes(request, response, route.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES);
  const text = decode(bytes, request.headers['content-type']);
  // A PATCH has no required field, so an empty file would pass for success.
  if (!text.trim() && route.method === 'patch') throw invalidField('body', 'is empty');
  if (!text.trim()) return {};
  return format === 'json' ? parseJson(text) : { ...parseForm(text) };
}

const streamHashes = new WeakMap<Request, Hash>();

/** A body that its route leaves unread, or as much of it as is left. */
export async function* chunksOf(request: Request, limit: number): AsyncGenerator<Buffer, void> {
  const hash = streamHashes.get(request) ?? streamHashes.set(request, createHash('sha256')).get(request)!;
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) throw new Problem('body-too-large', `The body may be ${limit / 2 ** 20} MiB at most.`);
    hash.update(chunk);
    yield chunk;
  }
}

/** Call it once, after the handler or in its place. */
export async function digestOfBody({ bodyFormat, maxBodyBytes }: Route, request: Request): Promise<string> {
  if (bodyFormat === 'stream' && !request.readableEnded) {
    await finished(Readable.from(chunksOf(request, maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES)).resume());
  }
  const hash = streamHashes.get(request) ?? createHash('sha256').update((request.body as Buffer | undefined) ?? '');
  return hash.digest('hex');
}

async function readBytes(request: Request, response: Response, limit: number): Promise<Buffer> {
  const error = await new Promise<unknown>((done) => express.raw({ limit, type: () => true })(request, response, done));
  if (!error) return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  const { status } = error as { status?: number };
  if (status === 413) throw new Problem('body-too-large', `The body may be ${limit} bytes at most.`);
  if (status === 415) throw new Problem('unsupported-media-type', 'Content-Encoding may be gzip, deflate or br.');
  throw invalidField('body', 'could not be read: it was cut short, or is not in its Content-Encoding');
}

/** Windows PowerShell saves UTF-16. Bytes that do not decode are refused, where replacing them would spoil a name. */
function decode(bytes: Buffer, contentType = ''): string {
  const marked = { fffe: 'UTF-16LE', feff: 'UTF-16BE', efbb: 'UTF-8' }[bytes.toString('hex', 0, 2)];
  const charset = marked ?? /;\s*charset="?([\w-]{1,40})/i.exec(contentType)?.[1] ?? 'UTF-8';
  try {
    return new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) throw new Problem('unsupported-media-type', 'Send the body in UTF-8.');
    throw invalidField('body', `is not valid ${charset}`);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body.
    const position = / at position (\d+)/.exec((error as Error).message)?.[1];
    const lines = text.slice(0, Number(position)).split('\n');
    const place = position ? ` (line ${lines.length}, column ${lines.at(-1)!.length + 1})` : '';
    throw invalidField('body', `is not valid JSON${place}`);
  }
}
