import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import busboy from 'busboy';

/** What an upload's body says of itself. */
export interface Declared {
  name: string;
  version: string;
}

type Keep = (content: AsyncIterable<Buffer> | Buffer[]) => Promise<void>;

/** Whether the forge takes the files out of this body, and does not store it as it is. */
export function isEnvelope(type: string, contentType: string): boolean {
  return type === 'npm' || type === 'cargo' || /^\s*multipart\/form-data/i.test(contentType);
}

/** Hands each file in an envelope to `keep`, and gives the versions that it declares. Throws if it is malformed. */
export async function openEnvelope(
  type: string,
  contentType: string,
  body: AsyncIterable<Buffer>,
  keep: Keep,
): Promise<Declared[]> {
  if (type === 'npm') return openNpm(await buffer(body), keep);
  if (type === 'cargo') return openCargo(await buffer(body), keep);
  const declared = await openForm(contentType, body, keep);
  return type === 'pypi' ? declared : [];
}

/** The forge reads a JSON key in any case. */
function under(value: unknown, key: string): unknown[] {
  return Object.entries(value ?? {}).flatMap(([name, inner]) =>
    name.toUpperCase() === key.toUpperCase() ? [inner] : [],
  );
}

function valuesOf(value: unknown): unknown[] {
  return Object.values(value ?? {});
}

function textOf(value: unknown): string {
  if (typeof value === 'object' && value !== null) throw new Error('a name, a version or a file is not text');
  return String(value);
}

function declaredIn(metadata: unknown, versionKey: string): Declared[] {
  return under(metadata, 'name').flatMap((name) =>
    under(metadata, versionKey).map((version) => ({ name: textOf(name), version: textOf(version) })),
  );
}

async function openNpm(body: Buffer, keep: Keep): Promise<Declared[]> {
  const document: unknown = JSON.parse(body.toString());
  const attachments = under(document, '_attachments').flatMap(valuesOf);
  for (const data of attachments.flatMap((attachment) => under(attachment, 'data'))) {
    await keep([Buffer.from(textOf(data), 'base64')]);
  }
  // Without a file it publishes nothing, as when `npm deprecate` sends every version back.
  if (!attachments.length) return [];
  return under(document, 'versions')
    .flatMap(valuesOf)
    .flatMap((metadata) => declaredIn(metadata, 'version'));
}

/** JSON and then the crate, each after its length. */
async function openCargo(body: Buffer, keep: Keep): Promise<Declared[]> {
  const endOf = (start: number): number => {
    const end = start + 4 <= body.length ? start + 4 + body.readUInt32LE(start) : Infinity;
    if (end > body.length) throw new Error('it is cut short');
    return end;
  };
  const end = endOf(0);
  await keep([body.subarray(end + 4, endOf(end))]);
  return declaredIn(JSON.parse(body.toString('utf8', 4, end)), 'vers');
}

async function openForm(contentType: string, body: AsyncIterable<Buffer>, keep: Keep): Promise<Declared[]> {
  const fields = new Map<string, string>();
  const kept: Promise<void>[] = [];
  const form = busboy({ headers: { 'content-type': contentType } }).on('error', () => {});
  form.on('field', (name, value) => fields.has(name) || fields.set(name, value));
  form.on('file', (_name, content) => {
    const keeping = keep(content.on('error', () => {}));
    // A file that is not kept is not read either, and the form would wait for that for ever.
    keeping.catch((error: Error) => form.destroy(error));
    kept.push(keeping);
  });
  await pipeline(body, form);
  await Promise.all(kept);
  const [name, version] = [fields.get('name'), fields.get('version')];
  return name && version ? [{ name, version }] : [];
}
