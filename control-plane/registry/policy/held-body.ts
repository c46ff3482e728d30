import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import type { Passage } from '../requests/passage.ts';
import type { Services } from '../../platform/services.ts';
import { type Held, type HeldFile, hold } from './holding.ts';
import type { FileScan } from './rules/rule.ts';
import { type Scanner, ScannerDown } from './scanners/scanner.ts';
import { type RegistryFile, storeVerdict } from './scans.ts';

/** Opens the file only when it is read, so that a reader who never starts leaves nothing open. */
export async function* contentOf({ path }: HeldFile): AsyncGenerator<Buffer> {
  yield* createReadStream(path) as AsyncIterable<Buffer>;
}

/** A body that goes to disk only if a rule asks to see it, and is deleted when the request ends. */
export class HeldBody {
  #holding: Promise<Held> | undefined;

  constructor(
    private readonly services: Services,
    private readonly passage: Passage,
    private readonly source: Readable,
    private readonly copies = 1,
  ) {}

  async whole(): Promise<Held> {
    this.#holding ??= hold(this.services, this.source, this.copies).then((held) => {
      void this.passage.outcome.then(() => held.release());
      return held;
    });
    const held = await this.#holding;
    if (!held.isWhole) throw new ScannerDown('there is no room to hold a file of this size for scanning just now');
    return held;
  }

  /** The same bytes, to be passed on. Throws if some were lost. */
  async replay(): Promise<Readable> {
    const held = await this.#holding;
    const { source } = this;
    if (!held) return source;
    async function* again(): AsyncGenerator<Buffer> {
      yield* contentOf(held!);
      if (!held!.isWhole) yield* source as AsyncIterable<Buffer>;
    }
    return Readable.from(again(), { objectMode: false });
  }

  /** Scans the body, or a file taken out of it, and keeps the result. */
  async scan(scanner: Scanner, file: HeldFile, place: RegistryFile['place']): Promise<FileScan> {
    const { sha256 } = file;
    const verdict = await scanner.scan(this.services, contentOf(file));
    await storeVerdict(this.services, this.passage.org, scanner, { sha256, place }, verdict);
    return { ...verdict, sha256 };
  }
}
