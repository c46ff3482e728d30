import { isDeepStrictEqual } from 'node:util';
import type { Claims } from '../federation/matching.ts';
import { federationOf } from '../federation/warrant.ts';
import { tenantById } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { startSession } from '../sessions/service.ts';
import { type SsoProvider, ssoProviderOf } from '../sso/service.ts';
import { lockLiveOrg } from '../tokens/minting.ts';
import { type Attempt, SignInError } from './attempt.ts';
import { oidcClaims, oidcSignInUrl } from './oidc.ts';
import { samlClaims, samlSignInUrl } from './saml.ts';

/** An organisation without one looks like none at all. An OIDC provider without a client is for token exchange only. */
export async function signInProviderOf(services: Services, orgId: number | undefined): Promise<SsoProvider> {
  const provider = orgId === undefined ? undefined : await ssoProviderOf(services, orgId);
  if (!provider || (provider.protocol === 'oidc' && !provider.client_id)) throw new SignInError('sso_not_configured');
  return provider;
}

export function ssoSignInUrl(services: Services, provider: SsoProvider, attempt: Attempt): Promise<string> {
  return (provider.protocol === 'oidc' ? oidcSignInUrl : samlSignInUrl)(services, provider, attempt);
}

function nameIn({ name, displayName, preferred_username, email, sub }: Claims): string {
  const isShowable = (given: unknown): given is string =>
    typeof given === 'string' && /^[^\p{Control}\p{Surrogate}]+$/u.test(given);
  return [name, displayName, preferred_username, email].find(isShowable) ?? sub;
}

/** Gives the cookie of a session in that organisation alone, which is no forge user's whatever the claims say. */
export async function finishSsoSignIn(
  services: Services,
  attempt: Attempt,
  code: string,
  orgId: number | undefined,
): Promise<string> {
  if (!attempt.provider || attempt.provider.orgId !== orgId) throw new SignInError('expired');
  const provider = await signInProviderOf(services, (await tenantById(services, orgId))?.id);
  const { issuer, protocol } = provider;
  if (issuer !== attempt.provider.issuer) throw new SignInError('expired');
  const claims = await (protocol === 'oidc' ? oidcClaims : samlClaims)(services, provider, attempt, code);
  const federation = await federationOf(services, orgId, provider);
  if (federation.isLapsed) throw new SignInError('sso_not_configured');

  return services.db.transaction(async () => {
    await lockLiveOrg(services, orgId);
    // It may have been replaced while it was asked.
    if (!isDeepStrictEqual(await signInProviderOf(services, orgId), provider)) throw new SignInError('expired');
    const { access, permits } = await federation.admit(claims);
    const identity = { issuer, subject: claims.sub, ...access };
    return startSession(services, { orgId, identity, permits, name: nameIn(claims) });
  });
}
