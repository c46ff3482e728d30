import test from 'ava';
import fc from 'fast-check';
import { AppIni } from '../../plugin/app-ini.ts';

const iniOf = (text) => new AppIni(Buffer.from(text));
const textOf = (ini) => ini.toBuffer().toString();

test('reads values as the forge does', (t) => {
  const ini = iniOf(
    [
      '\uFEFFWORK_PATH = /srv/voilà',
      '[server] ; the web server',
      '  APP_DATA_PATH: %(WORK_PATH)s/data ; moved',
      'NOTE = """two',
      '[lines]"""',
      'QUOTED = "/a b"',
      'EXACT = `/a#b`',
      'EMPTY =',
      '; HIDDEN = 1',
      '[other]',
      '[server]',
      'TWICE = 1',
      'TWICE = 2',
    ].join('\r\n'),
  );
  const keys = ['APP_DATA_PATH', 'QUOTED', 'EXACT', 'TWICE', 'EMPTY', 'HIDDEN', 'twice'];
  t.deepEqual(
    keys.map((key) => ini.get('server', key)),
    ['/srv/voilà/data', '/a b', '/a#b', '2', undefined, undefined, undefined],
  );
});

test('names what it cannot read, without showing the line', (t) => {
  t.throws(() => iniOf('[database]\nhunter2\n'), { message: /^line 2 is neither(?!.*hunter2)/ });
  t.throws(() => iniOf('A = `open\n'), { message: /line 1 is never closed/ });
  t.throws(() => new AppIni(Buffer.from('A = 1', 'utf16le')), { message: /UTF-16/ });
});

test("sets the operator's value aside, in whatever letter case, and brings it back", (t) => {
  const original = '[git.config]\n; ours\nCORE.HOOKSPATH = /own ; since May\n\n[log]\n';
  const ini = iniOf(original);
  ini.claim('git.config', 'core.hooksPath', '/a;b');
  t.is(ini.get('git.config', 'core.hooksPath'), '/a;b');
  t.is(ini.getSetAside('git.config', 'core.hooksPath'), '/own');
  ini.release('git.config', 'core.hooksPath');
  t.is(textOf(ini), original);
});

test('keeps a section that it added once the operator has a key in it', (t) => {
  const ini = iniOf('A = 1\n');
  ini.claim('git.config', 'core.hooksPath', '/ours');
  const edited = iniOf(`${textOf(ini)}gc.auto = 0\n`);
  edited.release('git.config', 'core.hooksPath');
  t.is(edited.get('git.config', 'gc.auto'), '0');
  t.is(edited.get('git.config', 'core.hooksPath'), undefined);
});

test('claiming and releasing keys restores every byte of any file', (t) => {
  const lines = ['', ' ', '; é', '# x', '[git.config]', '[log]', 'A = 1', 'core.hookspath=/own', 'B = `x\ny`'];
  const line = fc.tuple(fc.constantFrom(...lines), fc.constantFrom('\n', '\r\n')).map((parts) => parts.join(''));
  const file = fc.tuple(fc.constantFrom('', '\uFEFF'), fc.array(line, { minLength: 1 }), fc.constantFrom('', 'Z = 1'));
  const keys = ['core.hooksPath', 'hook.forgeward.event'];
  const restores = ([start, middle, end]) => {
    const original = start + middle.join('') + end;
    const ini = iniOf(original);
    for (const key of keys) ini.claim('git.config', key, '/ours');
    const saved = iniOf(textOf(ini));
    for (const key of keys) t.is(saved.get('git.config', key), '/ours');
    for (const key of keys) saved.release('git.config', key);
    t.is(textOf(saved), original);
  };
  fc.assert(fc.property(file, restores), { seed: 1, numRuns: 300 });
});
