import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { type Installation, isPackageName, pathInside, requireRegistryPackage } from './lockfile.ts';

const byName = <T extends z.ZodType>(value: T) => z.record(z.string(), value).default({});
const wanted = byName(z.object({ version: z.string() }).transform(({ version }) => version));

const lockfile = z.object({
  lockfileVersion: z.union([z.string(), z.number().transform(String)]).pipe(z.string().regex(/^9(\.|$)/)),
  importers: byName(z.object({ dependencies: wanted, devDependencies: wanted, optionalDependencies: wanted })),
  packages: byName(
    z.object({
      resolution: z.object({ integrity: z.string().optional(), directory: z.string().optional() }),
      hasBin: z.boolean().optional(),
      cpu: z.unknown().optional(),
    }),
  ),
  snapshots: byName(
    z.object({
      dependencies: byName(z.string()),
      optionalDependencies: byName(z.string()),
      optional: z.boolean().optional(),
    }),
  ),
});

function yamlOf(text: string): unknown {
  try {
    // An earlier document, where there is one, locks pnpm itself.
    const document = parseAllDocuments(text, { uniqueKeys: false, logLevel: 'error' }).at(-1);
    return document?.errors.length === 0 && document.toJS();
  } catch {
    throw new Error('it is nested too deeply, or has an alias that cannot be resolved');
  }
}

/** Reads pnpm-lock.yaml into pnpm's own layout: a store of packages, each beside links to its dependencies. */
export function readPnpmLock(manifest: string, text: string): Installation {
  const parsed = lockfile.safeParse(yamlOf(text));
  if (!parsed.success) throw new Error('it is not a lockfile of version 9');
  const { importers, packages, snapshots } = parsed.data;
  const folder = posix.dirname(manifest);
  const store = posix.join(folder, 'node_modules/.pnpm');
  const installation: Installation = { manifest, packages: [], links: [] };

  const places = new Map<string, { path: string; home: string }>();
  for (const [key, snapshot] of Object.entries(snapshots)) {
    const [, name = '', version = '', peers] = /^(.[^@]*)@([^(]+)(\(.*)?$/.exec(key) ?? [];
    const entry = packages[`${name}@${version}`];
    if (!entry) throw new Error('a snapshot has no package');
    if (entry.resolution.directory !== undefined) {
      const path = pathInside(folder, entry.resolution.directory);
      places.set(key, { path, home: path });
      continue;
    }
    requireRegistryPackage(name, version);
    // pnpm changes such a package after unpacking it.
    if (peers?.startsWith('(patch_hash=')) throw new Error('a dependency is patched');
    const suffix = peers ? `_${createHash('sha256').update(peers).digest('hex').slice(0, 16)}` : '';
    const home = `${store}/${name.replace('/', '+')}@${version}${suffix}`;
    const path = `${home}/node_modules/${name}`;
    places.set(key, { path, home });
    const needsNoFetch = Boolean(snapshot.optional && entry.cpu && Object.keys(snapshot.dependencies).length === 0);
    const { integrity } = entry.resolution;
    installation.packages.push({ path, name, version, integrity, hasProgram: Boolean(entry.hasBin), needsNoFetch });
    installation.links.push({ path: `${store}/node_modules/${name}`, target: path });
  }

  const link = (home: string, linksFrom: string, dependencies: Record<string, string>): void => {
    for (const [name, version] of Object.entries(dependencies)) {
      const target = version.startsWith('link:')
        ? pathInside(linksFrom, version.slice('link:'.length))
        : (places.get(`${name}@${version}`) ?? places.get(version))?.path;
      if (!target || !isPackageName(name)) throw new Error('a dependency has no snapshot');
      installation.links.push({ path: posix.join(home, 'node_modules', name), target });
    }
  };
  for (const [path, { dependencies, devDependencies, optionalDependencies }] of Object.entries(importers)) {
    const home = pathInside(folder, path);
    link(home, home, { ...dependencies, ...devDependencies, ...optionalDependencies });
  }
  for (const [key, { dependencies, optionalDependencies }] of Object.entries(snapshots)) {
    link(places.get(key)!.home, folder, { ...dependencies, ...optionalDependencies });
  }
  return installation;
}
