import { createPrivateKey, createPublicKey, generateKeyPair, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { createFileOnce } from '../../../hooks/files.ts';
import { LoggableError } from '../../platform/core/log.ts';
import { perServices, type Services } from '../../platform/services.ts';
import type { publicKeySet } from './schemas.ts';

/** The one algorithm that every OIDC verifier must support. */
export const RUNNER_ALGORITHM = 'RS256';

const keyFileSchema = z.object({
  version: z.literal(1),
  /** The first signs, and all are published. */
  keys: z.array(z.object({ id: z.string().min(1), private_key_pem: z.string() })).min(1),
});

interface RunnerKeys {
  signing: { id: string; key: KeyObject };
  published: z.input<typeof publicKeySet>;
}

const loaded = perServices((): { keys?: Promise<RunnerKeys> } => ({}));

/** Made on first use, beside the keyring, where every replica finds them. */
export function runnerKeys(services: Services): Promise<RunnerKeys> {
  const state = loaded(services);
  state.keys ??= loadKeys(join(services.keyring.folder, 'runner-oidc.json')).catch((error: unknown) => {
    state.keys = undefined;
    throw error;
  });
  return state.keys;
}

async function loadKeys(path: string): Promise<RunnerKeys> {
  if (!existsSync(path)) {
    const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
    const key = { id: randomUUID(), private_key_pem: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
    createFileOnce(path, JSON.stringify({ version: 1, keys: [key] }), 0o600);
  }
  const text = await readFile(path, 'utf8');
  try {
    const keys = keyFileSchema
      .parse(JSON.parse(text))
      .keys.map(({ id, private_key_pem }) => ({ id, key: createPrivateKey(private_key_pem) }));
    const published = keys.map(({ id, key }) => {
      const { n, e } = createPublicKey(key).export({ format: 'jwk' });
      return { kty: 'RSA', kid: id, use: 'sig', alg: RUNNER_ALGORITHM, n: n!, e: e! };
    });
    return { signing: keys[0]!, published: { keys: published } };
  } catch {
    throw new LoggableError(`${path} is damaged: restore it, or remove it to have a new key made`);
  }
}
