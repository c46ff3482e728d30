import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sign } from '@octokit/webhooks-methods';
import { hookSecretOf, intakeUrlOf } from '../../control-plane/events/intake/address.ts';
import { hookUrlOf } from '../../control-plane/events/intake/registration.ts';

/** Gives what `look` gives, once that is truthy. For what another process does in its own time. */
export async function eventually(look, timeoutMs = 40_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`this never held: ${look}`);
}

/** Posts to a site's intake as the forge would, and gives the status. */
export async function postEvent({ keyring, settings }, type, payload, headers = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const response = await fetch(hookUrlOf(keyring, intakeUrlOf(settings)), {
    method: 'POST',
    body,
    headers: {
      'x-gitea-event': type,
      'x-gitea-delivery': randomUUID(),
      'x-hub-signature-256': await sign(hookSecretOf(keyring).secret, body),
      ...headers,
    },
  });
  await response.text();
  return response.status;
}
