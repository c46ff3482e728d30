import type { Sink } from './archives/formats.ts';
import type { Span } from './confirm.ts';
import { type LineCounter, lineCounterFor } from './lines.ts';
import { MAX_MATCH_LENGTH } from './rule.ts';

/** Room for the longest match with its context, even as base64 inside UTF-16. */
const MARGIN = 3 * MAX_MATCH_LENGTH;
export const WINDOW_BYTES = 2 * 1024 * 1024;

export interface Window {
  bytes: Buffer;
  /** Whatever starts here is this window's to report. The rest is margin, which its neighbours own. */
  owned: Span;
  lineAt: (offset: number) => number;
}

/** Cuts a file of any size into overlapping windows. A window's memory is used again once `visit` returns. */
export function windowsOf(visit: (window: Window) => void): Sink {
  let buffer: Buffer = Buffer.alloc(0);
  let length = 0;
  let ownedStart = 0;
  let firstLine = 1;
  let countLines: LineCounter | undefined;

  function emit(ownedEnd: number): Window {
    const bytes = buffer.subarray(0, length);
    let known = { offset: 0, line: firstLine };
    const window: Window = {
      bytes,
      owned: { start: ownedStart, end: ownedEnd },
      lineAt(offset) {
        countLines ??= lineCounterFor(bytes);
        if (offset < known.offset) known = { offset: 0, line: firstLine };
        known = { offset, line: known.line + countLines(bytes, known.offset, offset) };
        return known.line;
      },
    };
    visit(window);
    return window;
  }

  function slide(): void {
    const dropped = length - 2 * MARGIN;
    firstLine = emit(length - MARGIN).lineAt(dropped);
    buffer.copyWithin(0, dropped, length);
    length -= dropped;
    ownedStart = MARGIN;
  }

  return {
    write(piece) {
      // Most files arrive in one piece and need no copy.
      if (length === 0 && piece.length < WINDOW_BYTES) {
        buffer = piece;
        length = piece.length;
        return;
      }
      for (let at = 0; at < piece.length; ) {
        if (length === WINDOW_BYTES) slide();
        if (length === buffer.length) {
          const grown = Buffer.allocUnsafe(Math.min(WINDOW_BYTES, 4 * (length + piece.length)));
          buffer.copy(grown);
          buffer = grown;
        }
        const copied = piece.copy(buffer, length, at);
        at += copied;
        length += copied;
      }
    },
    end() {
      if (length > 0) emit(length);
    },
  };
}
