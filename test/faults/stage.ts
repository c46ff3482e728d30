import { join } from 'node:path';
import { Keyring } from '../../control-plane/platform/core/keyring.ts';
import { registerHook } from '../../control-plane/events/intake/registration.ts';
import { INTAKE_LOOPBACK } from '../../plugin/host/ports.ts';
import { reservePort } from '../support/ports.ts';
import { startReceiver, trustedAuthority } from '../support/receiver.ts';
import { mustRun, TEST_ENV } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

export const PACKAGE_PATH = '/api/packages/acme/generic/tool/1.0/tool.bin';

const authority = await trustedAuthority();
TEST_ENV.NODE_EXTRA_CA_CERTS = authority.rootPath;

/** What each host needs to hear the forge and to reach the receiver. */
export async function hostSettings() {
  const intake = `${INTAKE_LOOPBACK}:${await reservePort()}`;
  return { FORGEWARD_INTAKE_LISTEN: intake, FORGEWARD_OUTBOUND_ALLOW: '127.0.0.1' };
}

/** Gives `acme` a repository, a package and a webhook, and has the forge send its events to `host`. */
export async function setStage({ gitea, sharedDir, token }, host) {
  const api = host.withToken(token);
  const keyring = new Keyring(join(sharedDir, 'keys'));
  const closers = [];
  const receiver = await startReceiver({ teardown: (close) => closers.push(close) }, authority.valid);
  const { id: repoId, owner } = await gitea.api.call('POST', '/orgs/acme/repos', { name: 'app', auto_init: true });
  const org = { id: owner.id, slug: 'acme', path: '/orgs/acme', repoId };
  await gitea.api.fetch(PACKAGE_PATH, { method: 'PUT', body: 'tool' });
  await api('POST', `${org.path}/webhooks`, { url: receiver.url, secret: crypto.randomUUID(), events: ['*'] });
  await registerHook(gitea.api, keyring, `http://${host.env.FORGEWARD_INTAKE_LISTEN}`);
  const checkout = scratchFolder();
  await mustRun('git', ['init', '--quiet', '--bare', checkout]);
  return { gitea, token, keyring, receiver, org, checkout, close: () => closers.forEach((close) => close()) };
}
