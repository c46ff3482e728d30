import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ava from 'ava';
import { LINK_PATHS } from '../../control-plane/partner-programme/customers/links.ts';
import { loopbackCertificate } from '../support/certificate.ts';
import { eventually } from '../support/intake.ts';
import { getNginx } from '../support/nginx.ts';
import { reservePort } from '../support/ports.ts';
import { needing } from '../support/programs.ts';
import { PROJECT_ROOT } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

const { test, got: program } = await needing(ava, getNginx);

test("the example's access log has no secret of a customer's link", async (t) => {
  const [folder, port, secret] = [scratchFolder(), await reservePort(), randomUUID()];
  const example = readFileSync(join(PROJECT_ROOT, 'docs', 'nginx.conf'), 'utf8')
    .replace('listen 80', `listen 127.0.0.1:${port}`)
    .replace('listen 443', `listen 127.0.0.1:${await reservePort()}`)
    .replaceAll('/etc/ssl/forgeward', dirname((await loopbackCertificate()).certPath))
    .replaceAll('/var/log/nginx', folder);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(' ')}\n${example}}`;
  writeFileSync(join(folder, 'nginx.conf'), main);
  const nginx = spawn(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: ['ignore', 2, 2] });
  const closed = once(nginx, 'close');
  t.teardown(() => (nginx.kill(), closed));

  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`, { redirect: 'manual' });
  await eventually(() => get('/acme/app').catch(() => false));
  const links = Object.values(LINK_PATHS);
  for (const path of links) await get(`${path}/${secret}`);
  const logged = await eventually(() => {
    const paths = readFileSync(join(folder, 'forgeward.log'), 'utf8').match(/(?<= GET )\S+/g) ?? [];
    return paths.length > links.length && paths;
  });
  t.deepEqual(logged, ['/acme/app', ...links.map((path) => `${path}/-`)]);
});
