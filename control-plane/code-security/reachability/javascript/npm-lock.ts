import { posix } from 'node:path';
import { z } from 'zod';
import { type Installation, pathInside, requireRegistryPackage } from './lockfile.ts';

const ranges = z.record(z.string(), z.string()).optional();

const lockfile = z.object({
  lockfileVersion: z.literal([2, 3]),
  packages: z.record(
    z.string(),
    z.object({
      name: z.string().optional(),
      version: z.string().optional(),
      resolved: z.string().optional(),
      integrity: z.string().optional(),
      link: z.boolean().optional(),
      inBundle: z.boolean().optional(),
      optional: z.boolean().optional(),
      bin: z.unknown().optional(),
      cpu: z.unknown().optional(),
      dependencies: ranges,
      devDependencies: ranges,
      optionalDependencies: ranges,
    }),
  ),
});

/** A URL, a git address, or GitHub's `owner/repository`. */
const isElsewhere = (range: string): boolean => /[:/]/.test(range) && !/^(npm:|file:|workspace:|\.)/.test(range);

/** Reads package-lock.json and npm-shrinkwrap.json. */
export function readNpmLock(manifest: string, text: string): Installation {
  const parsed = lockfile.safeParse(JSON.parse(text));
  if (!parsed.success) throw new Error('it is not a lockfile of version 2 or 3');
  const folder = posix.dirname(manifest);
  const installation: Installation = { manifest, packages: [], links: [] };
  for (const [key, entry] of Object.entries(parsed.data.packages)) {
    const path = pathInside(folder, key);
    const wanted = Object.values({ ...entry.dependencies, ...entry.devDependencies, ...entry.optionalDependencies });
    if (wanted.some(isElsewhere)) throw new Error('it has a git or URL dependency');
    const installedAs = /^(?:.*\/)?node_modules\/(.+)$/.exec(path)?.[1];
    if (!installedAs) continue;
    if (entry.link) {
      installation.links.push({ path, target: pathInside(folder, entry.resolved ?? '') });
      continue;
    }
    if (/^(git|file:)/.test(entry.resolved ?? '')) throw new Error('it has a git or tarball dependency');
    const { name = installedAs, version = '', integrity } = entry;
    requireRegistryPackage(name, version);
    const needsNoFetch = Boolean(entry.inBundle || (entry.optional && entry.cpu && !entry.dependencies));
    installation.packages.push({ path, name, version, integrity, hasProgram: Boolean(entry.bin), needsNoFetch });
  }
  return installation;
}
