import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun } from './run.ts';
import { scratchFolder } from './scratch.ts';

/** A self-signed certificate for 127.0.0.1 that lasts 30 days: `{ key, cert, certPath }`. */
export async function loopbackCertificate() {
  const cwd = scratchFolder();
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem';
  const names = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  await mustRun('openssl', `req -x509 ${key} ${names} -days 30 -out cert.pem`.split(' '), { cwd });
  const certPath = join(cwd, 'cert.pem');
  return { key: readFileSync(join(cwd, 'key.pem'), 'utf8'), cert: readFileSync(certPath, 'utf8'), certPath };
}
