import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { loadSettings, SETTINGS_FILE } from '../../cli/settings.ts';
import { forgeward } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

function hookSettings(content, environment = {}) {
  const home = scratchFolder();
  writeFileSync(join(home, SETTINGS_FILE), content);
  return loadSettings(home, environment).hook;
}

test('the settings file is read as editors save it, and the environment wins', (t) => {
  const text =
    '\ufeff# Ours\r\nexport FORGEWARD_FAILURE_MODE = "Allow" # for now\r\n\r\nforgeward_spool_max_events=5\r\n';
  const expected = { failureMode: 'allow', spoolMaxEvents: 5, deadlineSeconds: 120 };
  t.deepEqual(hookSettings(text), expected);
  t.deepEqual(hookSettings(Buffer.from(text, 'utf16le')), expected);
  t.like(hookSettings(text, { FORGEWARD_SPOOL_MAX_EVENTS: '9' }), { spoolMaxEvents: 9 });
});

test('a bad setting is named, with its line where it has one', (t) => {
  t.throws(() => hookSettings('FORGEWARD_HOOK_DEADLINE_SECONDS=soon'), {
    message: /DEADLINE_SECONDS: expected a number/,
  });
  t.throws(() => hookSettings('\nFORGEWARD_FAILURE=allow'), { message: /:2: there is no setting FORGEWARD_FAILURE$/ });
  t.throws(() => hookSettings('mode: allow'), { message: /:1: expected FORGEWARD_NAME=value$/ });
});

test('a value that would be misread is refused by its line, and never shown', (t) => {
  for (const number of ['20.000', '20,000', '20 000', '2e4', '0x20']) {
    t.throws(() => hookSettings(`\nFORGEWARD_SPOOL_MAX_EVENTS=${number}`), { message: /env:2: \w+EVENTS: expected a/ });
  }
  t.throws(() => hookSettings('FORGEWARD_HOOK_DEADLINE_SECONDS=1.200'), { message: /env:1: / });
  for (const value of ['left#right', '#right', '"left', '"left"right']) {
    const { message } = t.throws(() => hookSettings(`FORGEWARD_FORGE_TOKEN=${value}`), { message: /env:1: .*quote/ });
    t.notRegex(message, /left|right/);
  }
  const home = scratchFolder();
  writeFileSync(join(home, SETTINGS_FILE), 'FORGEWARD_FORGE_TOKEN="left#right" # ours\nFORGEWARD_CLAMD= # none yet');
  t.like(loadSettings(home, {}).server, { FORGEWARD_FORGE_TOKEN: 'left#right', FORGEWARD_CLAMD: undefined });
});

test('--version shows the pack and its hash, and a usage error exits 2', async (t) => {
  t.regex(
    (await forgeward(['--version'])).stdout,
    /^forgeward [\d.]+\nsignature pack [\d.]+, \d+ rules, sha256:[0-9a-f]{64}\n$/,
  );
  t.is((await forgeward(['no-such-command'])).code, 2);
});
