import { z } from 'zod';
import type { Claims } from '../federation/matching.ts';
import { providerKeys } from '../federation/provider-keys.ts';
import { verifyJwt } from '../federation/verify.ts';
import { outboundRequest } from '../../platform/outbound/request.ts';
import type { Services } from '../../platform/services.ts';
import { discoveryUrlOf, fetchDocument } from '../sso/discovery.ts';
import { clientSecretPurpose, type SsoProvider } from '../sso/service.ts';
import { providerUrl } from './addresses.ts';
import { type Attempt, authorizationUrl, SignInError } from './attempt.ts';

const address = z.url({ protocol: /^https?$/ }).max(2000);
const endpointsSchema = z.object({
  authorization_endpoint: address,
  token_endpoint: address,
  userinfo_endpoint: address.optional(),
  scopes_supported: z.array(z.string()).default([]),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(['client_secret_basic']),
});
const tokensSchema = z.object({ id_token: z.string(), access_token: z.string().optional() });

type Endpoints = z.output<typeof endpointsSchema>;

function endpointsOf(services: Services, { issuer }: SsoProvider): Promise<Endpoints> {
  return fetchDocument(services, 'discovery document', discoveryUrlOf(issuer), endpointsSchema);
}

export async function oidcSignInUrl(services: Services, provider: SsoProvider, attempt: Attempt): Promise<string> {
  const { authorization_endpoint, scopes_supported } = await endpointsOf(services, provider);
  return authorizationUrl(authorization_endpoint, attempt, {
    client_id: provider.client_id!,
    redirect_uri: providerUrl(services, provider.org_id, 'callback'),
    scope: ['openid', ...['profile', 'email', 'groups'].filter((scope) => scopes_supported.includes(scope))].join(' '),
  });
}

export async function oidcClaims(
  services: Services,
  provider: SsoProvider,
  attempt: Attempt,
  code: string,
): Promise<Claims> {
  const endpoints = await endpointsOf(services, provider);
  const { id_token, access_token } = await redeem(services, provider, endpoints, attempt, code);
  const audience = provider.client_id!;
  const expected = { issuer: provider.issuer, audience, now: services.clock.now() };
  const claims = await verifyJwt(id_token, providerKeys(services, provider), expected);
  if (claims.nonce !== attempt.nonce || (claims.azp ?? audience) !== audience) {
    throw new SignInError('invalid_response', 'the ID token is for another sign-in');
  }
  if (!endpoints.userinfo_endpoint || !access_token) return claims;

  // Many providers give groups only here. Rules only add, so doing without these never gives more.
  const ofSameSubject = z.looseObject({ sub: z.literal(claims.sub) });
  const more = await fetchDocument(services, 'user info', endpoints.userinfo_endpoint, ofSameSubject, {
    authorization: `Bearer ${access_token}`,
  }).catch(() => services.log.warn({ org: provider.org_id }, "a provider's user info could not be read"));
  return { ...more, ...claims };
}

async function redeem(
  services: Services,
  { org_id, client_id, encrypted_client_secret: sealed }: SsoProvider,
  endpoints: Endpoints,
  { verifier }: Attempt,
  code: string,
): Promise<z.output<typeof tokensSchema>> {
  const redirect_uri = providerUrl(services, org_id, 'callback');
  const form = new URLSearchParams({ grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri });
  const headers: Record<string, string> = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    'user-agent': 'forgeward',
  };
  const secret = sealed && services.keyring.decrypt(clientSecretPurpose(org_id), sealed);
  if (secret && endpoints.token_endpoint_auth_methods_supported.includes('client_secret_basic')) {
    headers.authorization = `Basic ${btoa(`${encodeURIComponent(client_id!)}:${encodeURIComponent(secret)}`)}`;
  } else {
    form.set('client_id', client_id!);
    if (secret) form.set('client_secret', secret);
  }
  const request = { method: 'POST', headers, body: form.toString(), requireTls: true };
  const { status, body } = await outboundRequest(services, endpoints.token_endpoint, request);
  try {
    return tokensSchema.parse(JSON.parse(body.toString()));
  } catch {
    const reason = `the token endpoint answered ${status}, with no ID token`;
    throw new SignInError(status >= 500 ? 'unavailable' : 'invalid_response', reason);
  }
}
