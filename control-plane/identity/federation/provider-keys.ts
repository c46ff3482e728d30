import { createLocalJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { MINUTE_MS, SECOND_MS } from '../../platform/core/clock.ts';
import { perServices, type Services } from '../../platform/services.ts';
import { fetchProviderKeys } from '../sso/discovery.ts';
import type { SsoProvider } from '../sso/service.ts';

const KEEP_MS = 10 * MINUTE_MS;
/** Anyone may ask for an exchange, so neither an unknown key nor a failure asks the provider more often than this. */
const RETRY_MS = 30 * SECOND_MS;

interface Fetched {
  configuration: string;
  atMs: number;
  keys: Promise<JWTVerifyGetKey>;
  hasFailed?: boolean;
}

const fetchedByOrg = perServices(() => new Map<number, Fetched>());

/** Finds a JWT's key among the provider's, looking again when the provider may have a new one. */
export function providerKeys(services: Services, provider: SsoProvider): JWTVerifyGetKey {
  return async (header, token) => {
    try {
      return await (await keysNoOlderThan(services, provider, KEEP_MS))(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      return (await keysNoOlderThan(services, provider, RETRY_MS))(header, token);
    }
  };
}

function keysNoOlderThan(
  services: Services,
  { org_id, issuer, updated_at }: SsoProvider,
  maxAgeMs: number,
): Promise<JWTVerifyGetKey> {
  const nowMs = services.clock.now().getTime();
  const configuration = `${updated_at.getTime()} ${issuer}`;
  const known = fetchedByOrg(services).get(org_id);
  if (known?.configuration === configuration && nowMs - known.atMs < (known.hasFailed ? RETRY_MS : maxAgeMs)) {
    return known.keys;
  }
  const keys = fetchProviderKeys(services, issuer).then((keySet) => createLocalJWKSet(keySet));
  const fetched: Fetched = { configuration, atMs: nowMs, keys };
  keys.catch(() => {
    fetched.hasFailed = true;
  });
  fetchedByOrg(services).set(org_id, fetched);
  return keys;
}
