import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, posix, relative } from 'node:path';
import { z } from 'zod';
import { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import { readPart, walk } from '../files.ts';
import type { Installation } from './lockfile.ts';
import { readNpmLock } from './npm-lock.ts';
import { readPnpmLock } from './pnpm-lock.ts';

const READERS = new Map([
  ['npm-shrinkwrap.json', readNpmLock],
  ['package-lock.json', readNpmLock],
  ['pnpm-lock.yaml', readPnpmLock],
]);
const OTHER_LOCKFILES = new Set(['yarn.lock', 'bun.lock', 'bun.lockb', 'deno.lock']);

export const isCode = (path: string): boolean => /\.([cm]?[jt]s|[jt]sx|es)$/i.test(path) && !/\.d\.[cm]?ts$/.test(path);

/** These hold scripts in a form that the engine cannot read. */
const EMBEDS_CODE = /\.(vue|svelte|astro|marko|mdx|coffee|html?|gjs|gts|res|cljs|es6)$/i;

const names = z.record(z.string(), z.unknown()).catch({});
const packageFile = z.object({
  name: z.string().optional().catch(undefined),
  type: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  exports: z.unknown().optional(),
  imports: z.unknown().optional(),
  bin: z.union([z.string(), names]),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
  peerDependencies: names,
});

export type PackageFile = z.output<typeof packageFile>;

export const readText = async (path: string): Promise<string> => decodeText(await readFile(path));

export async function readPackageFile(path: string): Promise<PackageFile | undefined> {
  try {
    return packageFile.parse({ bin: {}, ...JSON.parse(await readText(path)) });
  } catch {
    return undefined;
  }
}

export interface Checkout {
  sources: string[];
  embedding: string[];
  json: string[];
  /** By folder. */
  packageFiles: Map<string, PackageFile>;
  /** Those that stay inside the checkout. */
  links: Installation['links'];
  installations: Installation[];
  unusable: { manifest: string; text: string; fault: string }[];
}

async function addLockfile(checkout: Checkout, root: string, manifest: string): Promise<void> {
  const text = await readText(join(root, manifest));
  const read = READERS.get(posix.basename(manifest));
  try {
    if (!read) throw new Error('this kind of lockfile is not supported');
    checkout.installations.push(read(manifest, text));
  } catch (error) {
    // A parser's message would quote the file.
    const fault = error instanceof SyntaxError ? 'it is not JSON' : (error as Error).message;
    checkout.unusable.push({ manifest, text, fault });
  }
}

async function isNodeProgram(path: string): Promise<boolean> {
  return !posix.extname(path) && /^#!.*\b(node|tsx)\b/.test(String(await readPart(path, 0, 128)));
}

export async function readCheckout(folder: string): Promise<Checkout> {
  const root = await realpath(folder);
  const lists = { sources: [], embedding: [], json: [], links: [], installations: [], unusable: [] };
  const checkout: Checkout = { ...lists, packageFiles: new Map() };
  for await (const { path, isLink } of walk(root, new Set(['node_modules', '.git', '.yarn']))) {
    const name = posix.basename(path);
    if (isLink) {
      const target = relative(root, await realpath(join(root, path)).catch(() => '/'));
      const isConfiguration = name.endsWith('.json');
      if (!target.startsWith('..') && !isConfiguration) checkout.links.push({ path, target });
    } else if (READERS.has(name) || OTHER_LOCKFILES.has(name)) await addLockfile(checkout, root, path);
    else if (name === 'package.json') {
      const file = await readPackageFile(join(root, path));
      if (file) checkout.packageFiles.set(posix.dirname(path), file);
    } else if (name.endsWith('.json')) checkout.json.push(path);
    else if (EMBEDS_CODE.test(name)) checkout.embedding.push(path);
    else if (isCode(name) || (await isNodeProgram(join(root, path)))) checkout.sources.push(path);
  }
  return checkout;
}

export async function writeInto(tree: string, path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(join(tree, path)), { recursive: true });
  await writeFile(join(tree, path), content);
}

/** Copies the code, and of the configuration only what says which file an import means. */
export async function copyCode(folder: string, checkout: Checkout, tree: string): Promise<void> {
  for (const path of checkout.sources) await writeInto(tree, path, await readFile(join(folder, path)));
  // They only have to exist. The repository's tsconfig.json could point a package's name at other code.
  for (const path of checkout.json) if (posix.basename(path) !== 'tsconfig.json') await writeInto(tree, path, '{}');
  const compilerOptions = { module: 'preserve', moduleResolution: 'bundler', allowJs: true, resolveJsonModule: true };
  await writeInto(tree, 'tsconfig.json', JSON.stringify({ compilerOptions, files: [] }));
  await writeInto(tree, 'package.json', JSON.stringify({ name: 'repository', version: '0.0.0-own' }));
  for (const [index, [path, { name, type, main, exports, imports }]] of [...checkout.packageFiles].entries()) {
    // Jelly takes two packages of one name and version for the same, and reads only one.
    const kept = { name: name ?? 'repository', version: `0.0.0-own.${index}`, type, main, exports, imports };
    await writeInto(tree, posix.join(path, 'package.json'), JSON.stringify(kept));
  }
}
