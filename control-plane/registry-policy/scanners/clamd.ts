import { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { MINUTE_MS } from '../../core/clock.ts';
import { CLEAN, type Scanner, ScannerDown, type Verdict } from './scanner.ts';

const SILENCE_MS = 5 * MINUTE_MS;

/** clamd does not open it, and would call it clean. */
const ZSTANDARD = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);

/** clamd hangs up on a stream that is too long, and the write that then fails would discard its unread reply. */
class ReplySocket extends Socket {
  override _write(piece: Buffer, encoding: BufferEncoding, done: () => void): void {
    super._write(piece, encoding, (error) => error || done());
  }

  override _writev(pieces: { chunk: Buffer; encoding: BufferEncoding }[], done: () => void): void {
    super._writev!(pieces, (error) => error || done());
  }
}

function verdictOf(reply: string): Verdict | undefined {
  if (reply === 'stream: OK') return CLEAN;
  const signature = /^stream: (.+) FOUND$/.exec(reply)?.[1];
  if (reply.includes('size limit exceeded') || signature?.startsWith('Heuristics.Limits.Exceeded')) {
    return { status: 'unscannable', detail: "it exceeds the malware scanner's limits" };
  }
  return signature ? { status: 'found', detail: signature } : undefined;
}

export const clamd: Scanner = {
  name: 'malware',
  isAvailable: ({ settings }) => settings.FORGEWARD_CLAMD !== undefined,

  async scan({ settings }, content, signal) {
    if (!settings.FORGEWARD_CLAMD) throw new ScannerDown('no malware scanner is configured');
    let head = Buffer.alloc(0);
    async function* instream(): AsyncGenerator<Uint8Array> {
      yield Buffer.from('zINSTREAM\0');
      for await (const piece of content) {
        if (!piece.length) continue;
        if (head.length < ZSTANDARD.length) head = Buffer.concat([head, piece]).subarray(0, ZSTANDARD.length);
        const length = Buffer.alloc(4);
        length.writeUInt32BE(piece.length);
        yield Buffer.concat([length, piece]);
      }
      yield Buffer.alloc(4);
    }

    const socket = new ReplySocket({ signal }).connect(settings.FORGEWARD_CLAMD);
    let reply = '';
    let cause: unknown;
    const closed = new Promise((resolve) => socket.once('close', resolve));
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    socket.on('error', (error) => (cause ??= error));
    socket.setEncoding('utf8').on('data', (text: string) => {
      reply += text;
      if (reply.includes('\0')) socket.destroy();
    });
    pipeline(instream, socket, { end: false }).catch((error: Error) => socket.destroy(error));
    await closed;

    const verdict = verdictOf(reply.split('\0')[0]!);
    if (!verdict) throw new ScannerDown('the malware scanner is not answering', { cause });
    const isUnopened = verdict === CLEAN && head.equals(ZSTANDARD);
    return isUnopened ? { status: 'unscannable', detail: 'the malware scanner does not open Zstandard' } : verdict;
  },
};
