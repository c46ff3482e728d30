// Opens an upload's body in a process of its own, for the rules and for the access log.
import { PassThrough } from 'node:stream';
import { isNamedInside } from '../../../plugin/package-names.ts';
import { plainParts, type RegistryRequest } from '../../../plugin/registry/request.ts';
import type { Answer } from '../../platform/http/interceptor.ts';
import type { Passage } from '../requests/passage.ts';
import type { Services } from '../../platform/services.ts';
import { runChild } from './child.ts';
import type { EnvelopeAnswer, OpenedEnvelope } from './envelope-program.ts';
import { type Held, hold } from './holding.ts';
import { ScannerDown } from './scanners/scanner.ts';

const ENVELOPE_PROGRAM = new URL('./envelope-program.js', import.meta.url);

/** npm's and PyPI's are read as they flow by. */
export const isNamedByOpening = ({ type, surface }: RegistryRequest): boolean =>
  surface === 'api' && (type === 'cargo' || isNamedInside(type));

export async function openUpload({ asked, headers, segments, query }: Passage, held: Held): Promise<OpenedEnvelope> {
  const address = segments.slice(4).join('/') + query;
  const args = [held.path, asked.type, headers['content-type'] ?? '', address];
  const envelope = await runChild<EnvelopeAnswer>(ENVELOPE_PROGRAM, args, []);
  if ('fault' in envelope) throw new ScannerDown(envelope.fault);
  const [declared] = envelope.declared;
  if (declared && isNamedByOpening(asked))
    Object.assign(asked, plainParts(asked.type, { ...declared, file: asked.writtenFile }));
  return envelope;
}

/** Where no rule holds the body: a copy is kept as it passes, and no fault in that touches the upload. */
export async function forwardAndName(services: Services, passage: Passage): Promise<Answer> {
  const { asked, body, outcome } = passage;
  if (!isNamedByOpening(asked)) return passage.forward();
  const copy = body.pipe(new PassThrough().on('error', () => {}));
  const holding = hold(services, copy, 2)
    .catch(() => undefined)
    .finally(() => copy.resume());
  void outcome.then(async () => {
    body.unpipe(copy);
    copy.destroy();
    await (await holding)?.release();
  });
  const answer = await passage.forward(body.pipe(new PassThrough()));
  const held = body.readableEnded && answer.status !== 401 ? await holding : undefined;
  if (held?.isWhole) await openUpload(passage, held).catch(() => {});
  return answer;
}
