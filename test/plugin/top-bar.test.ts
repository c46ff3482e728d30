import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { CONSOLE_LINK, linkConsole, linksTemplateIn, unlinkConsole } from '../../plugin/install/top-bar.ts';
import { scratchFolder } from '../support/scratch.ts';

function forgeWith(template) {
  const custom = scratchFolder();
  const path = linksTemplateIn(custom);
  if (template) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, template);
  }
  return { custom, path, site: { target: { kind: 'forge', path: join(custom, 'conf', 'app.ini') } } };
}

test('the link is added once, and its file goes with it', (t) => {
  const { site, path } = forgeWith();
  t.is(linkConsole(site).changes.length, 1);
  t.deepEqual(linkConsole(site), { changes: [], warnings: [] });
  t.is(unlinkConsole(site).length, 1);
  t.false(existsSync(path));
  t.deepEqual(unlinkConsole(site), []);
});

test("an operator's template keeps every byte", (t) => {
  for (const own of [
    Buffer.from('\uFEFF<a>Wiki</a>\r\n'),
    Buffer.from('<a>Café</a>', 'latin1'),
    Buffer.from(CONSOLE_LINK),
  ]) {
    const { site, path } = forgeWith(own);
    linkConsole(site);
    t.deepEqual(readFileSync(path).subarray(0, own.length), own);
    t.is(readFileSync(path, 'latin1').split(CONSOLE_LINK).length, 2);
    unlinkConsole(site);
    t.deepEqual(readFileSync(path), own);
  }
});

test('a template that cannot be written is a warning that says what to add', (t) => {
  const { site, custom } = forgeWith();
  writeFileSync(join(custom, 'templates'), '');
  t.true(linkConsole(site).warnings[0].includes(CONSOLE_LINK));
});
