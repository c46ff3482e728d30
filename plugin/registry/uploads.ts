import type { IncomingHttpHeaders } from 'node:http';
import { type Readable, Transform } from 'node:stream';
import busboy from 'busboy';
import { JsonStrings } from './json-strings.ts';
import { npmTarballPrefix } from './package-paths.ts';
import { plainParts, type Reading, type RegistryRequest } from './request.ts';

type Found = (parts: Omit<Reading, 'subject'>) => void;
type Reader = (chunk: Buffer) => void;

/** The forge publishes what the manifest says, whatever name the path has. */
function npmReader(found: Found, onFile: () => void): Reader {
  const parts = { name: '', version: '' };
  const strings = new JsonStrings((keys, value) => {
    if (keys[0]?.toUpperCase() === '_ATTACHMENTS') onFile();
    const field = keys.length === 3 && keys[0]!.toLowerCase() === 'versions' && keys[2]!.toLowerCase();
    if (field !== 'name' && field !== 'version') return;
    parts[field] = field === 'version' ? value.replace(/^v/, '') : value;
    if (parts.name && parts.version) found({ ...parts, file: `${npmTarballPrefix(parts.name)}${parts.version}.tgz` });
  });
  return (chunk) => strings.write(chunk);
}

/** Of several values the forge takes the first, and it looks in the query before the form. */
function pypiReader(found: Found, headers: IncomingHttpHeaders, query: URLSearchParams): Reader {
  const parts: Omit<Reading, 'subject'> = {
    name: query.get('name') ?? undefined,
    version: query.get('version') ?? undefined,
  };
  const form = busboy({ headers: { 'content-type': headers['content-type'] ?? '' }, limits: { fieldSize: 1024 } });
  form.on('error', () => {});
  form.on('field', (field, value) => {
    if (field === 'name' || field === 'version') parts[field] ??= value;
    found(parts);
  });
  form.on('file', (field, content, { filename }) => {
    content.on('error', () => {}).resume();
    if (field === 'content') parts.file ??= filename;
    found(parts);
  });
  // Once the form is over it takes nothing more, and would hoard what follows.
  return (chunk) => form.writableLength < 2 ** 20 && form.write(chunk);
}

/**
 * npm and PyPI name an upload in its body. Gives that body, unchanged, and completes `asked` as it flows by.
 * Undefined for a request whose path says it all.
 */
export function watchUpload(
  asked: RegistryRequest,
  request: Readable & { headers: IncomingHttpHeaders },
  query: string,
): Readable | undefined {
  const { action, surface, type } = asked;
  if (action !== 'upload' || surface !== 'api' || (type !== 'npm' && type !== 'pypi')) return undefined;
  const found: Found = (parts) => Object.assign(asked, plainParts(type, parts));
  let read: Reader | undefined;
  let isMalformed = false;
  let hasFile = false;
  const inPath = { ...asked };
  const body = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      try {
        read ??=
          type === 'npm'
            ? npmReader(found, () => (hasFile = true))
            : pypiReader(found, request.headers, new URLSearchParams(query));
        if (!isMalformed) read(chunk);
      } catch {
        // The forge is the one to say what is wrong with it.
        isMalformed = true;
      }
      done(null, chunk);
    },
    flush(done) {
      // `npm deprecate` sends the package's versions back with no file.
      const isEdit = type === 'npm' && !isMalformed && !hasFile && asked.version !== '';
      if (isEdit) Object.assign(asked, inPath, { action: 'other', subject: 'other' });
      done();
    },
  });
  // Not a pipeline, which would end the client's connection when the reader gives up, before a refusal is sent.
  request.once('error', (error) => body.destroy(error));
  return request.pipe(body.on('error', () => {}));
}
