// Run by `npm run build`: a CommonJS bundle starts faster than ES modules do, and can be copied anywhere.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { CODE_CACHE_FILE, PROGRAM_FILE } from './code-cache.ts';
import { BUNDLE_FILE } from '../install/launcher.ts';
import { BUILT_HOOK_FOLDER, SEVEN_ZIP, UNPACKER_FILE } from '../install/release.ts';

const inFolder = (name: string): string => join(BUILT_HOOK_FOLDER, name);
const readIfBuilt = (name: string): Buffer | undefined =>
  existsSync(inFolder(name)) ? readFileSync(inFolder(name)) : undefined;

async function bundle(entry: string, plugins: Plugin[] = []): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    plugins,
    external: [`./${UNPACKER_FILE}`, SEVEN_ZIP],
    write: false,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minify: true,
    logLevel: 'warning',
  });
  return outputFiles[0]!.text;
}

/** Few pushes need these. As text they stay out of the code cache, all of which is loaded at each start. */
const librariesAsText: Plugin = {
  name: 'libraries-as-text',
  setup(builder) {
    builder.onResolve({ filter: /^(fflate|picomatch)$/ }, ({ path }) => ({ path, namespace: 'text' }));
    builder.onLoad({ filter: /./, namespace: 'text' }, async ({ path }) => {
      const source = JSON.stringify(await bundle(createRequire(import.meta.url).resolve(path)));
      return { contents: `new Function('module', 'exports', 'require', ${source})(module, exports, require);` };
    });
  },
};

writeFileSync(inFolder(BUNDLE_FILE), await bundle(inFolder('start.js')));
const unpacker = await bundle(fileURLToPath(new URL(`../../signatures/archives/${UNPACKER_FILE}`, import.meta.url)));
writeFileSync(inFolder(UNPACKER_FILE), unpacker.replace(SEVEN_ZIP, './7zz.wasm'));
// Wrapped here, to spare each start a copy of it.
const program = `(function (require) {${await bundle(inFolder('main.js'), [librariesAsText])}\n})`;
if (readIfBuilt(PROGRAM_FILE)?.toString() !== program) {
  // V8 knows a cache's source by its length alone, so an old cache must never lie beside a new program.
  rmSync(inFolder(CODE_CACHE_FILE), { force: true });
  writeFileSync(inFolder(PROGRAM_FILE), program);
}
await import('./write-code-cache.ts');
