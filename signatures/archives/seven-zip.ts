// 7-Zip opens the rarer formats. It starts asynchronously and a scan cannot wait like that, so it has a thread, which
// this one waits for. A deadline can interrupt that.
import type { MessagePort, Worker } from 'node:worker_threads';
import type { NoticeReason } from '../limits.ts';
import type { ArchiveVisitor, SevenZipFormat, Sink } from './formats.ts';
import type { Held } from './held.ts';
import unpackerPath from './unpacker-path.cjs';

export interface Order extends Held {
  format: SevenZipFormat | 'zip';
}

export type Report =
  | { kind: 'member'; name: string }
  | { kind: 'piece'; bytes: Uint8Array }
  | { kind: 'notice'; reason: NoticeReason; name?: string }
  | { kind: 'done' };

/** Places in the memory that the threads share, as in unpacker.cts. */
const [SENT, TAKEN, CANCELLED] = [0, 1, 2];

/** Longer than any pause in its output, unless it has died. */
const SILENCE_MS = 60_000;
/** An empty member costs about as much as this many bytes. */
const MEMBER_BYTES = 1024;
const ONE_STREAM = ['xz', 'lzma', 'zstd', 'bzip2'];

interface Unpacker {
  worker: Worker;
  port: MessagePort;
  counts: Int32Array;
}

/** An archive within an archive takes a second one. */
const idle: Unpacker[] = [];

function startUnpacker(): Unpacker {
  const { Worker, MessageChannel } = process.getBuiltinModule('node:worker_threads');
  const { port1: port, port2 } = new MessageChannel();
  const counts = new Int32Array(new SharedArrayBuffer(12));
  const worker = new Worker(unpackerPath(), {
    workerData: { port: port2, counts },
    transferList: [port2],
    execArgv: [],
  });
  worker.on('error', () => {}).unref();
  return { worker, port, counts };
}

function nextReport({ port, counts }: Unpacker): Report {
  const taken = Atomics.load(counts, TAKEN);
  while (Atomics.load(counts, SENT) === taken) {
    if (Atomics.wait(counts, SENT, taken, SILENCE_MS) === 'timed-out') throw new Error('7-Zip does not answer');
  }
  const { message } = process.getBuiltinModule('node:worker_threads').receiveMessageOnPort(port)!;
  Atomics.add(counts, TAKEN, 1);
  Atomics.notify(counts, TAKEN);
  return message as Report;
}

export function readWithSevenZip(format: Order['format'], { size, source }: Held, visitor: ArchiveVisitor): void {
  const unpacker = idle.pop() ?? startUnpacker();
  const nameOf = (name?: string): string | undefined => (ONE_STREAM.includes(format) ? undefined : name);
  let member: Sink | undefined;
  Atomics.store(unpacker.counts, CANCELLED, 0);
  // A copy, or all the memory that the bytes are a part of would be sent.
  unpacker.port.postMessage({ format, size, source: typeof source === 'number' ? source : new Uint8Array(source) });
  try {
    for (let report = nextReport(unpacker); report.kind !== 'done'; report = nextReport(unpacker)) {
      if (Atomics.load(unpacker.counts, CANCELLED)) continue;
      if (report.kind === 'notice') {
        visitor.notice(report.reason, nameOf(report.name));
      } else if (!visitor.mayExpand(report.kind === 'piece' ? report.bytes.length : MEMBER_BYTES)) {
        Atomics.store(unpacker.counts, CANCELLED, 1);
      } else if (report.kind === 'piece') {
        member?.write(Buffer.from(report.bytes.buffer));
      } else {
        member?.end();
        member = visitor.member(nameOf(report.name));
      }
    }
  } catch (error) {
    void unpacker.worker.terminate();
    throw error;
  }
  idle.push(unpacker);
  member?.end();
}
