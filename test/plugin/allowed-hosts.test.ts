import test from 'ava';
import { AppIni } from '../../plugin/app-ini.ts';
import { allowHost, disallowHost } from '../../plugin/events/allowed-hosts.ts';
import { INTAKE_LOOPBACK as HOST } from '../../plugin/host/ports.ts';

const listIn = (ini) => ini.get('webhook', 'ALLOWED_HOST_LIST');

test("the intake's address joins the present or default list, and leaves it as it was", (t) => {
  for (const [text, list] of [
    ['[server]\nHTTP_PORT = 3000\n', `external,${HOST}`],
    ['[webhook]\nALLOWED_HOST_LIST =\n', `external,${HOST}`],
    ['\uFEFF[webhook]\r\nALLOWED_HOST_LIST = private, *.example.com ; ours\r\n', `private,*.example.com,${HOST}`],
    ['[webhook]\nALLOWED_HOST_LIST = Loopback\n', 'Loopback'],
    [`[webhook]\nALLOWED_HOST_LIST = ${HOST}\n`, HOST],
  ]) {
    const ini = new AppIni(Buffer.from(text));
    allowHost(ini, HOST);
    allowHost(ini, HOST);
    t.is(listIn(ini), list);
    disallowHost(ini, HOST);
    t.is(ini.toBuffer().toString(), text);
  }
});

test('a host that the operator added meanwhile stays', (t) => {
  const ini = new AppIni(Buffer.from('[webhook]\n'));
  allowHost(ini, HOST);
  ini.update('webhook', 'ALLOWED_HOST_LIST', `${listIn(ini)},ci.example.com`);
  disallowHost(ini, HOST);
  t.is(listIn(ini), 'external,ci.example.com');
});
