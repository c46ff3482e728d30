// Many types of package are named by a file inside them, and not by the address to which they are uploaded.
import { open } from 'node:fs/promises';
import { createReadStream } from 'node:fs';
import { parse as parseYaml } from 'yaml';
import { walkParts } from '../signatures/archives/walk.ts';
import type { Declared } from './package-uploads.ts';

const DESCRIPTOR_BYTES = 4 * 1024 * 1024;
const DESCRIPTORS = 16;
const RPM_HEADER_BYTES = 32 * 1024 * 1024;

type Parts = Partial<Declared>;

interface Layout {
  /** The path of the file that names the package. */
  descriptor: RegExp;
  /** Those of the archives on the way to it. */
  through?: RegExp;
  read: (text: string, path: string) => Parts;
}

const fields =
  (name: RegExp, version: RegExp) =>
  (text: string): Parts => ({ name: name.exec(text)?.[1], version: version.exec(text)?.[1] });
const json = (text: string): Parts => JSON.parse(text) as Parts;
/** Every value as text, or `1.10` would be a number. */
const yaml = (text: string): Parts => parseYaml(text, { schema: 'failsafe', uniqueKeys: false }) as Parts;
const control = fields(/^Package:[ \t]*(\S+)/m, /^Version:[ \t]*(\S+)/m);
const pkginfo = { descriptor: /^\.PKGINFO$/, read: fields(/^pkgname *= *(\S+)/m, /^pkgver *= *(\S+)/m) };

/** Three numbers, a fourth only if it counts, and no build. */
function nugetVersion(version = ''): string {
  const [, numbers, rest = ''] = /^v?(\d+(?:\.\d+)*)([^+]*)/.exec(version) ?? [];
  const [major = 0, minor = 0, patch = 0, revision] = numbers?.split('.').map(Number) ?? [];
  return numbers ? [major, minor, patch, ...(revision ? [revision] : [])].join('.') + rest : version;
}

function nuspec(text: string): Parts {
  const { name, version } = fields(/<id>\s*([^<\s]+)/, /<version>\s*([^<\s]+)/)(text.replace(/<!--.*?-->/gs, ''));
  return { name, version: nugetVersion(version) };
}

const LAYOUTS: Record<string, Layout> = {
  alpine: pkginfo,
  arch: pkginfo,
  chef: { descriptor: /^[^/]+\/metadata\.json$/, read: json },
  composer: { descriptor: /^([^/]+\/)?composer\.json$/i, read: json },
  conda: { descriptor: /^info\/index\.json$/, through: /^info-.*\.tar\.zst$/, read: json },
  cran: { descriptor: /^[^/]+\/DESCRIPTION$/, read: control },
  debian: { descriptor: /^(\.\/)?control$/, through: /^control\.tar/, read: control },
  go: {
    descriptor: /^[^@]+@[^/]+\//,
    read: (_text, path) => fields(/^([^@]+)@/, /@([^/]+)/)(path),
  },
  helm: { descriptor: /^[^/]+\/Chart\.yaml$/, read: yaml },
  nuget: { descriptor: /^[^/]+\.nuspec$/i, read: nuspec },
  pub: { descriptor: /^(\.\/)?pubspec\.yaml$/, read: yaml },
  rubygems: {
    descriptor: /^metadata\.gz$/,
    through: /^metadata\.gz$/,
    read: fields(/^name: *["']?([^\s"']+)/m, /^version:.*\s+version: *["']?([^\s"']+)/m),
  },
};

export const isNamedInside = (type: string): boolean => type === 'rpm' || Object.hasOwn(LAYOUTS, type);

/** A lead, a signature and a header. Each of the two is an index of tags and then their values. */
async function rpmParts(path: string): Promise<Parts> {
  const file = await open(path);
  const { buffer: rpm } = await file.read({ buffer: Buffer.alloc(RPM_HEADER_BYTES) }).finally(() => file.close());
  const valuesOf = (header: number): number => header + 16 + 16 * rpm.readUInt32BE(header + 8);
  const header = Math.ceil((valuesOf(96) + rpm.readUInt32BE(96 + 12)) / 8) * 8;
  const places = new Map<number, number>();
  for (let at = header + 16; at < valuesOf(header); at += 16) {
    places.set(rpm.readUInt32BE(at), valuesOf(header) + rpm.readUInt32BE(at + 8));
  }
  const [name, version, release] = [1000, 1001, 1002].map((tag) => {
    const at = places.get(tag);
    return at === undefined ? undefined : rpm.toString('utf8', at, rpm.indexOf(0, at));
  });
  const epoch = places.has(1003) && rpm.readUInt32BE(places.get(1003)!);
  return { name, version: [epoch, version, release].filter(Boolean).join('-') };
}

async function descriptorsIn(path: string, { descriptor, through }: Layout): Promise<[text: string, name: string][]> {
  const found: { pieces: Buffer[]; name: string }[] = [];
  const walk = walkParts({
    opens: ({ name }) => name === '' || through?.test(name) === true,
    notice: () => {},
    take({ name, format }) {
      if (format || !descriptor.test(name) || found.length === DESCRIPTORS) return undefined;
      const pieces: Buffer[] = [];
      let size = 0;
      found.push({ pieces, name });
      return { write: (piece) => (size += piece.length) <= DESCRIPTOR_BYTES && pieces.push(piece), end: () => {} };
    },
  });
  for await (const piece of createReadStream(path) as AsyncIterable<Buffer>) walk.write(piece);
  walk.end();
  return found.map(({ pieces, name }) => [new TextDecoder().decode(Buffer.concat(pieces)), name]);
}

/** What the forge would call this package. `address` is the upload's path after its type, and its query. */
export async function namesInside(type: string, path: string, address: string): Promise<Declared[]> {
  const layout = LAYOUTS[type];
  const readers = layout
    ? (await descriptorsIn(path, layout)).map((found) => async () => layout.read(...found))
    : [() => rpmParts(path)];
  const [place = '', query] = address.split('?');
  const declared = new Map<string, Declared>();
  for (const read of readers) {
    const parts: Parts = (await read().catch(() => undefined)) ?? {};
    const channel = type === 'conda' ? decodeURIComponent(place.slice(0, place.lastIndexOf('/') + 1)) : '';
    const version = parts.version || new URLSearchParams(query).get('version');
    if (typeof parts.name !== 'string' || typeof version !== 'string') continue;
    declared.set(`${parts.name} ${version}`, { name: channel + parts.name, version });
  }
  return [...declared.values()];
}
