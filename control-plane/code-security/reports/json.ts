import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { getBOMEncoding, legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import { isNestedDeeperThan } from '../../platform/core/json-nesting.ts';
import { MAX_REPORT_BYTES, MAX_REPORT_NESTING, ReportError } from './report.ts';

export function tooLarge(): ReportError {
  return new ReportError(`is larger than ${MAX_REPORT_BYTES / 2 ** 20} MiB`, true);
}

/** Takes gzip, and UTF-16 as Windows PowerShell saves it. */
export function textOf(stored: Buffer): string {
  const bytes = stored.toString('hex', 0, 2) === '1f8b' ? unzipped(stored) : stored;
  // JSON begins with an ASCII character, so a zero beside it shows UTF-16 that has no mark.
  const encoding = getBOMEncoding(bytes) ?? (bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0 ? 'utf-16be' : 'utf-8');
  if (encoding === 'utf-8' && !isUtf8(bytes))
    throw new ReportError('is not valid UTF-8: it is cut short, or saved in another encoding');
  return decodeText(bytes, encoding);
}

function unzipped(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_REPORT_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : new ReportError('is a gzip file that is damaged or cut short');
  }
}

export function parseJson(marked: string): unknown {
  // A file that a script has pasted into a request brings its byte-order mark along.
  const text = marked.replace(/(^|"report"\s*:\s*)\ufeff+/g, '$1').trimEnd();
  if (!text) throw new ReportError('is empty');
  if (/^\s*(<|SPDXVersion:)/.test(text)) throw new ReportError("is XML or tag-value text: use the tool's JSON output");
  if (isNestedDeeperThan(MAX_REPORT_NESTING, text)) {
    throw new ReportError(`is nested more than ${MAX_REPORT_NESTING} deep`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the report.
    const { message } = error as Error;
    const position = Number(/ at position (\d+)/.exec(message)?.[1]);
    if (message.startsWith('Unexpected end') || position >= text.length) {
      throw new ReportError('is cut short: its JSON does not end');
    }
    if (!/^\s*[{[]/.test(text)) throw new ReportError("is not JSON: it starts with other text, perhaps the tool's log");
    const lines = text.slice(0, position).split('\n');
    const place = position ? ` (line ${lines.length}, column ${lines.at(-1)!.length + 1})` : '';
    throw new ReportError(`is not valid JSON${place}`);
  }
}
