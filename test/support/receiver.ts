import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import tls from 'node:tls';
import { mustRun } from './run.ts';
import { scratchFolder } from './scratch.ts';

/**
 * A root, an intermediate, and credentials for 127.0.0.1 that are `valid`, `expired` or `incomplete`. Only this process
 * trusts the root; give `rootPath` to another as NODE_EXTRA_CA_CERTS.
 */
export async function trustedAuthority() {
  const cwd = scratchFolder();
  const openssl = (words) => mustRun('openssl', words.split(' '), { cwd });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const newKey = (name) => `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -subj /CN=${name}`;
  const issue = async (name, issuer, days, extension) => {
    writeFileSync(join(cwd, 'extension'), extension);
    await openssl(`req -new ${newKey(name)} -out request`);
    const signing = `-CA ${issuer}.pem -CAkey ${issuer}.key -CAcreateserial -extfile extension`;
    await openssl(`x509 -req -in request ${signing} -days ${days} -out ${name}.pem`);
    return { key: read(`${name}.key`), cert: read(`${name}.pem`) + read(`${issuer}.pem`) };
  };
  await openssl(`req -x509 ${newKey('root')} -days 30 -out root.pem`);
  await issue('intermediate', 'root', 30, 'basicConstraints=critical,CA:true');
  const expired = await issue('expired', 'intermediate', 0, 'subjectAltName=IP:127.0.0.1');
  const valid = await issue('valid', 'intermediate', 30, 'subjectAltName=IP:127.0.0.1');

  // Node reads NODE_EXTRA_CA_CERTS only as it starts.
  const { createSecureContext } = tls;
  const ca = read('root.pem');
  tls.createSecureContext = (options) => createSecureContext(options?.key ? options : { ca, ...options });
  return { rootPath: join(cwd, 'root.pem'), valid, expired, incomplete: { ...valid, cert: read('valid.pem') } };
}

/** An HTTPS server on loopback that keeps its `requests`. Its `answer` is a status, or a function that may be replaced. */
export async function startReceiver(t, credentials, answer = 200, host = '127.0.0.1') {
  const receiver = { requests: [], connections: 0, answer };
  const server = createServer(credentials, (request, response) => {
    const { method, url, headers } = request;
    buffer(request).then(
      (body) => {
        receiver.requests.push({ method, url, headers, body: body.toString() });
        if (typeof receiver.answer === 'number') response.writeHead(receiver.answer).end();
        else receiver.answer(request, response);
      },
      // Its sender was killed.
      () => {},
    );
  });
  server.on('connection', () => receiver.connections++);
  await once(server.listen(0, host), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return Object.assign(receiver, { url: `https://${host}:${server.address().port}/` });
}
