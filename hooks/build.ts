// Run by `npm run build`: one CommonJS file starts faster than ES modules do, and can be copied anywhere.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { BUILT_BUNDLE } from './release.ts';

await build({
  entryPoints: [fileURLToPath(new URL('main.js', import.meta.url))],
  outfile: BUILT_BUNDLE,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: true,
  logLevel: 'warning',
});
