// The thread in which 7-Zip runs, as WebAssembly: see seven-zip.ts. It sees one file, and what it writes is sent on.
import type { MessagePort } from 'node:worker_threads';
import type { Order, Report } from './seven-zip.ts';

interface Stream {
  path: string;
  position: number;
}

/** The part of Emscripten's module that is used here. */
interface SevenZip {
  callMain(args: string[]): number;
  FS: {
    writeFile(path: string, content: string): void;
    lookupPath(path: string): { node: { usedBytes: number; stream_ops: object } };
    write: (stream: Stream, from: Int8Array, offset: number, length: number, ...rest: unknown[]) => number;
  };
}

const { readFileSync, readSync } = require('node:fs') as typeof import('node:fs');
const { workerData } = require('node:worker_threads') as typeof import('node:worker_threads');
const createSevenZip = require('7z-wasm') as (options: object) => Promise<SevenZip>;
const { port, counts } = workerData as { port: MessagePort; counts: Int32Array };

const [SENT, TAKEN, CANCELLED] = [0, 1, 2];
const UNTAKEN_REPORTS = 16;
const PIECE_BYTES = 1024 * 1024;
const OUTPUT = '/out/';

// Node's types leave it out.
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (program: object, imports: object) => object;
};

// The deployed hook has it beside this file.
const program = new WebAssembly.Module(readFileSync(require.resolve('7z-wasm/7zz.wasm')));

function send(report: Report): void {
  for (
    let taken = Atomics.load(counts, TAKEN);
    counts[SENT]! - taken >= UNTAKEN_REPORTS;
    taken = Atomics.load(counts, TAKEN)
  ) {
    Atomics.wait(counts, TAKEN, taken);
  }
  port.postMessage(report, report.kind === 'piece' ? [report.bytes.buffer as ArrayBuffer] : []);
  Atomics.add(counts, SENT, 1);
  Atomics.notify(counts, SENT);
}

/** From a line such as `ERROR: Wrong password : a.txt`. */
function noticeOf(line: string): Report | undefined {
  if (line.startsWith('Cannot open encrypted archive')) return { kind: 'notice', reason: 'encrypted' };
  const [, fault, name] = /^ERROR: (.*?)(?: : (.*))?$/.exec(line) ?? [];
  if (!fault || fault === '/archive' || /data after the end|link/i.test(fault)) return undefined;
  const isUnread = /unsupported|allocate|cannot (open output|create|delete)/i.test(fault);
  return {
    kind: 'notice',
    reason: /password|encrypted/i.test(fault) ? 'encrypted' : isUnread ? 'unsupported' : 'damaged',
    name,
  };
}

async function unpack({ format, size, source }: Order): Promise<void> {
  const notices: Report[] = [];
  const sevenZip = await createSevenZip({
    instantiateWasm: (imports: object, done: (instance: object) => void) =>
      done(new WebAssembly.Instance(program, imports)),
    stdin: () => null,
    print: () => {},
    printErr: (line: string) => notices.push(...[noticeOf(line) ?? []].flat()),
  });
  const { FS } = sevenZip;

  FS.writeFile('/archive', '');
  const { node } = FS.lookupPath('/archive');
  const read = (_stream: Stream, into: Int8Array, offset: number, wanted: number, at: number): number => {
    const length = Math.max(0, Math.min(wanted, size - at));
    if (typeof source === 'number') return readSync(source, into, offset, length, at);
    into.set(source.subarray(at, at + length), offset);
    return length;
  };
  Object.assign(node, { usedBytes: size, stream_ops: { ...node.stream_ops, read } });

  const { write } = FS;
  let current: Stream | undefined;
  FS.write = (stream, from, offset, length, ...rest) => {
    if (!stream.path.startsWith(OUTPUT)) return write(stream, from, offset, length, ...rest);
    if (stream !== current) send({ kind: 'member', name: stream.path.slice(OUTPUT.length) });
    current = stream;
    for (let at = 0; at < length; at += PIECE_BYTES) {
      if (Atomics.load(counts, CANCELLED)) throw new Error('cancelled');
      send({
        kind: 'piece',
        bytes: new Uint8Array(from.slice(offset + at, offset + Math.min(length, at + PIECE_BYTES)).buffer),
      });
    }
    stream.position += length;
    return length;
  };

  let code: number | undefined;
  try {
    // With a password, so that it asks for none.
    code = sevenZip.callMain(['x', `-t${format}`, '-y', '-aou', '-p-', '-bd', '-snl-', `-o${OUTPUT}`, '/archive']);
  } catch {
    // It throws on what it cannot open, and when it runs out of memory.
  }
  for (const notice of notices) send(notice);
  if (code === undefined) send({ kind: 'notice', reason: 'unsupported' });
  else if (code > 1 && !notices.length && !current) send({ kind: 'notice', reason: 'damaged' });
}

port.on('message', (order: Order) => {
  void unpack(order)
    .catch(() => send({ kind: 'notice', reason: 'unsupported' }))
    .then(() => send({ kind: 'done' }));
});
