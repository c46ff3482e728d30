import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import test from 'ava';
import { SETTINGS_SCHEMA } from '../cli/settings.ts';
import { builtInScanner } from '../signatures/index.ts';
import { mustRun, PROJECT_ROOT } from './support/run.ts';

const files = (await mustRun('git', ['ls-files', '-z'], { cwd: PROJECT_ROOT })).split('\0').filter(Boolean);
const read = (path) => readFileSync(join(PROJECT_ROOT, path));

/** Each may import itself and those before it. */
const LAYERS = ['signatures', 'hooks', 'plugin', 'control-plane', 'cron', 'cli', 'test'];

test('imports only go down the layers', (t) => {
  const layerOf = (path) => LAYERS.indexOf(path.split('/')[0]);
  const upward = files
    .filter((path) => /\.c?tsx?$/.test(path))
    .flatMap((path) =>
      [...String(read(path)).matchAll(/(?:from |import\()'(\.[^']+)'/g)]
        .map(([, target]) => relative('.', join(dirname(path), target)))
        .filter((target) => layerOf(target) > layerOf(path))
        .map((target) => `${path} imports ${target}`),
    );
  t.deepEqual(upward, []);
});

test('this repository passes its own hook', (t) => {
  const scanner = builtInScanner();
  const blocked = files.flatMap((path) =>
    scanner
      .scan(read(path))
      .matches.filter(({ rule }) => rule.action === 'block')
      .map(({ rule, line }) => `${path}:${line} ${rule.id}`),
  );
  t.deepEqual(blocked, []);
});

test('every setting is in the configuration reference', (t) => {
  const reference = String(read('docs/configuration.md'));
  t.deepEqual(
    Object.keys(SETTINGS_SCHEMA.shape).filter((name) => !reference.includes(`\`${name}\``)),
    [],
  );
});

test('the README lists every page of the manual', (t) => {
  const readme = String(read('README.md'));
  t.deepEqual(
    files.filter((path) => /^docs\/.*\.md$/.test(path) && !readme.includes(`(${path})`)),
    [],
  );
});
