// Run by `npm run build`. Files are named by their content, so that a browser can keep them for good.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { ASSETS_PATH, BUNDLE_FOLDER, PAGE_FILE } from './bundle.ts';

const SOURCE_FOLDER = fileURLToPath(new URL('../../../control-plane/console/browser', import.meta.url));

const { outputFiles } = await build({
  absWorkingDir: SOURCE_FOLDER,
  entryPoints: ['main.tsx', 'styles/console.css', 'styles/icon.svg'],
  entryNames: '[name]-[hash]',
  loader: { '.svg': 'copy' },
  outdir: BUNDLE_FOLDER,
  write: false,
  bundle: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
  minify: true,
  logLevel: 'warning',
});

const addressOf = (extension: string): string =>
  `${ASSETS_PATH}/${basename(outputFiles.find(({ path }) => path.endsWith(extension))!.path)}`;

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Forgeward</title>
<link rel="icon" href="${addressOf('.svg')}">
<link rel="stylesheet" href="${addressOf('.css')}">
<script type="module" src="${addressOf('.js')}"></script>
<body><noscript>The console needs JavaScript. All that it does is also in the REST API.</noscript>
`;

rmSync(BUNDLE_FOLDER, { recursive: true, force: true });
mkdirSync(BUNDLE_FOLDER);
for (const { path, contents } of outputFiles) {
  writeFileSync(path, contents);
  writeFileSync(`${path}.gz`, gzipSync(contents));
}
writeFileSync(join(BUNDLE_FOLDER, PAGE_FILE), page);
