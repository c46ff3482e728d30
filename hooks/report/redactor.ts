import type { Engine } from '../../signatures/engines/engine.ts';
import { matchBuffer } from '../../signatures/matcher.ts';

/** Sharing this many characters with a value gives a part of it away. */
const SHARED_LENGTH = 12;
/** Bounds the memory. A name holds little, and a value with a format of its own is recognised without this list. */
const MOST_PARTS = 500_000;
const MOST_CHARACTERS_OF_A_VALUE = 400;

/** Takes credentials out of text that must be shown, such as a path. */
export class Redactor {
  readonly #engines: Engine[];
  readonly #parts = new Set<string>();
  readonly #partLengths = new Set<number>();

  /** `values` were found elsewhere, perhaps only thanks to a context that a file's name lacks. */
  constructor(engines: Engine[], values: Iterable<string>) {
    this.#engines = engines;
    for (const value of values) {
      if (this.#parts.size >= MOST_PARTS) break;
      const length = Math.min(value.length, SHARED_LENGTH);
      this.#partLengths.add(length);
      for (let at = 0; at + length <= Math.min(value.length, MOST_CHARACTERS_OF_A_VALUE); at++) {
        this.#parts.add(value.slice(at, at + length));
      }
    }
  }

  redact(text: string): string {
    const bytes = Buffer.from(text);
    const narrow = bytes.toString('latin1');
    const hidden = new Uint8Array(bytes.length);
    for (const { start, end } of matchBuffer(this.#engines, bytes).hits) hidden.fill(1, start, end);
    for (const length of this.#partLengths) {
      for (let at = 0; at + length <= narrow.length; at++) {
        if (this.#parts.has(narrow.slice(at, at + length))) hidden.fill(1, at, at + length);
      }
    }
    let shown = '';
    for (let at = 0; at < narrow.length; at++) {
      if (!hidden[at]) shown += narrow[at];
      else if (!hidden[at - 1]) shown += '[redacted]';
    }
    return Buffer.from(shown, 'latin1').toString();
  }
}
