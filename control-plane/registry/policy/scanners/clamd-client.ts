import { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { MINUTE_MS } from '../../../platform/core/clock.ts';
import type { ServerSettings } from '../../../platform/core/settings.ts';
import { CLEAN, ScannerDown, type Verdict } from './scanner.ts';

const SILENCE_MS = 5 * MINUTE_MS;

export type ClamdAddress = NonNullable<ServerSettings['FORGEWARD_CLAMD']>;
type Pieces = AsyncIterable<Uint8Array> | Uint8Array[];

export const PAST_LIMITS: Verdict = { status: 'unscannable', detail: "it exceeds the malware scanner's limits" };

/** clamd hangs up on a stream that is too long, and the write that then fails would discard its unread reply. */
class ReplySocket extends Socket {
  override _write(piece: Buffer, encoding: BufferEncoding, done: () => void): void {
    super._write(piece, encoding, (error) => error || done());
  }

  override _writev(pieces: { chunk: Buffer; encoding: BufferEncoding }[], done: () => void): void {
    super._writev!(pieces, (error) => error || done());
  }
}

export async function askClamd(address: ClamdAddress, command: Pieces, signal?: AbortSignal): Promise<string> {
  const socket = new ReplySocket({ signal }).connect(address);
  let reply = '';
  let cause: unknown;
  const closed = new Promise((resolve) => socket.once('close', resolve));
  socket.setTimeout(SILENCE_MS, () => socket.destroy());
  socket.on('error', (error) => (cause ??= error));
  socket.setEncoding('utf8').on('data', (text: string) => {
    reply += text;
    if (reply.includes('\0')) socket.destroy();
  });
  pipeline(command, socket, { end: false }).catch((error: Error) => socket.destroy(error));
  await closed;
  if (!reply) throw new ScannerDown('the malware scanner is not answering', { cause });
  return reply.split('\0')[0]!;
}

async function* instream(content: Pieces): AsyncGenerator<Uint8Array> {
  yield Buffer.from('zINSTREAM\0');
  for await (const piece of content) {
    if (!piece.length) continue;
    const length = Buffer.alloc(4);
    length.writeUInt32BE(piece.length);
    yield Buffer.concat([length, piece]);
  }
  yield Buffer.alloc(4);
}

export async function streamToClamd(address: ClamdAddress, content: Pieces, signal?: AbortSignal): Promise<Verdict> {
  const reply = await askClamd(address, instream(content), signal);
  if (reply === 'stream: OK') return CLEAN;
  const signature = /^stream: (.+) FOUND$/.exec(reply)?.[1];
  if (reply.includes('size limit exceeded') || signature?.startsWith('Heuristics.Limits.Exceeded')) return PAST_LIMITS;
  if (!signature) throw new ScannerDown('the malware scanner is not answering');
  return { status: 'found', detail: signature };
}
