import type { OutgoingHttpHeaders } from 'node:http';
import { decode, fold, type RegistryRequest } from './request.ts';

/** Empty unless the forge named one, which only its container registry does. */
export function digestIn(headers: OutgoingHttpHeaders): string {
  const digest = String(headers['docker-content-digest']);
  return /^sha(256|512):[\da-f]{64,128}$/.test(digest) ? digest : '';
}

function fileNameIn(headers: OutgoingHttpHeaders): string {
  const disposition = String(headers['content-disposition']);
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename=(?:"((?:\\.|[^"\\])*)"|([^;]+))/i.exec(disposition) ?? [];
  return encoded ? decode(encoded) : (quoted?.replace(/\\(.)/g, '$1') ?? bare ?? '');
}

/** Adds to a request what the forge's successful answer tells about it. */
export function learnFromAnswer(asked: RegistryRequest, headers: OutgoingHttpHeaders): void {
  asked.digest = digestIn(headers) || asked.digest;
  const file = asked.subject === 'file' && fileNameIn(headers);
  if (file) Object.assign(asked, { file: fold(file), writtenFile: file });
}
