import test from 'ava';
import { AppIni } from '../../plugin/app-ini.ts';
import { closeWayToIntake, openWayToIntake, reachesIntake } from '../../plugin/events/intake-access.ts';

const INTAKE = 'http://127.70.87.1:8081';
const keysOf = (ini) => ['PROXY_URL', 'PROXY_HOSTS', 'ALLOWED_HOST_LIST'].map((key) => ini.get('webhook', key));

for (const [name, text, keys, proxy] of [
  ['no settings', '[server]\nA = 1\n', [INTAKE, undefined, undefined]],
  ['a list', '\uFEFF[webhook]\r\nALLOWED_HOST_LIST = private ; ours\r\n', [INTAKE, undefined, 'private']],
  ['loopback allowed', '[webhook]\nALLOWED_HOST_LIST = Loopback\n', [undefined, undefined, 'Loopback']],
  [
    'a proxy for all',
    '[webhook]\nPROXY_URL = http://u:p@gate:3128\nPROXY_HOSTS = **\n',
    ['http://u:p@127.70.87.1:8081', '**', 'external,127.70.87.1'],
    'http://gate:3128',
  ],
  [
    'a general proxy',
    '[proxy]\nPROXY_ENABLED = true\nPROXY_URL = http://gate\nPROXY_HOSTS = *.a\n',
    [INTAKE, '*.[aA],*.[aA]:*', 'external,*.a'],
    'http://gate',
  ],
]) {
  test(`with ${String(name)}, the way to the intake opens once and closes without a trace`, (t) => {
    const ini = new AppIni(Buffer.from(text));
    for (const _ of [1, 2]) t.is(openWayToIntake(ini, INTAKE), proxy);
    t.deepEqual(keysOf(ini), keys);
    t.true(reachesIntake(ini, INTAKE));
    closeWayToIntake(ini, INTAKE);
    t.is(ini.toBuffer().toString(), text);
  });
}

test("an upgrade takes the intake's address off the list, and keeps what the operator added", (t) => {
  const ini = new AppIni(Buffer.from('[server]\nA = 1\n'));
  ini.claim('webhook', 'ALLOWED_HOST_LIST', 'external,127.70.87.1');
  ini.update('webhook', 'ALLOWED_HOST_LIST', 'external,127.70.87.1,ci.example.com');
  openWayToIntake(ini, INTAKE);
  t.deepEqual(keysOf(ini), [INTAKE, undefined, 'external,ci.example.com']);
});

test('a SOCKS proxy is left alone, with the remedy named', (t) => {
  const ini = new AppIni(Buffer.from('[webhook]\nPROXY_URL = socks5://gate\nPROXY_HOSTS = *\n'));
  t.throws(() => openWayToIntake(ini, INTAKE), { message: /allow 127.70.87.1 in/ });
});
