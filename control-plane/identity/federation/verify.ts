import { decodeJwt, errors, type JWTPayload, type JWTVerifyGetKey, type JWTVerifyOptions, jwtVerify } from 'jose';
import { DAY_MS, SECOND_MS } from '../../platform/core/clock.ts';
import { Problem } from '../../platform/http/problems.ts';
import { oauthProblem } from '../oauth/errors.ts';
import { ProviderError } from '../sso/discovery.ts';
import type { Claims } from './matching.ts';

/** Asymmetric only: a published key must never serve as a shared secret. */
const ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
/** For a provider whose clock is ahead. Expiry gets no such grace. */
const CLOCK_SKEW_SECONDS = 60;
/** OpenID Connect's length, of characters that any log can show. */
export const SUBJECT = /^[^\p{Control}\p{Surrogate}]{1,255}$/u;

const refusal = (detail: string): Problem => oauthProblem('invalid_grant', detail);

/** Unverified: good only for choosing among the issuers that are already trusted. */
export function claimedIssuer(jwt: string): string | undefined {
  try {
    return decodeJwt(jwt).iss;
  } catch {
    throw refusal('subject_token is not a JWT.');
  }
}

export async function verifyJwt(
  jwt: string,
  keys: JWTVerifyGetKey,
  { issuer, audience, now }: { issuer: string; audience: string; now: Date },
): Promise<Claims> {
  const claims = await verifiedPayload(jwt, keys, {
    issuer,
    audience,
    algorithms: ALGORITHMS,
    requiredClaims: ['exp', 'sub'],
    currentDate: now,
    clockTolerance: CLOCK_SKEW_SECONDS,
  }).catch((error: unknown) => {
    throw explain(error, audience);
  });
  const remainingMs = claims.exp! * SECOND_MS - now.getTime();
  if (remainingMs <= 0) throw refusal('The JWT has expired.');
  if (remainingMs > DAY_MS + CLOCK_SKEW_SECONDS * SECOND_MS) throw refusal("The JWT's exp must be within 24 hours.");
  const { sub } = claims;
  if (typeof sub !== 'string' || !SUBJECT.test(sub))
    throw refusal("The JWT's sub must be 1 to 255 characters of text.");
  return { ...claims, sub };
}

async function verifiedPayload(jwt: string, keys: JWTVerifyGetKey, options: JWTVerifyOptions): Promise<JWTPayload> {
  try {
    return (await jwtVerify(jwt, keys, options)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    // The JWT names no key, so each that fits is tried.
    for await (const key of error) {
      try {
        return (await jwtVerify(jwt, key, options)).payload;
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

function explain(error: unknown, audience: string): Problem {
  if (error instanceof ProviderError) {
    const detail = "The organisation's identity provider could not be asked for its keys.";
    return new Problem('unavailable', detail, { headers: { 'Retry-After': '30' }, cause: error });
  }
  if (error instanceof errors.JWTExpired) return refusal('The JWT has expired.');
  if (error instanceof errors.JOSEAlgNotAllowed)
    return refusal(`The JWT's alg must be one of ${ALGORITHMS.join(', ')}.`);
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'aud') return refusal(`The JWT's aud must be ${audience}.`);
    return refusal(`The JWT's ${error.claim} is ${error.reason === 'missing' ? 'missing' : 'not acceptable'}.`);
  }
  return refusal("The JWT's signature could not be verified with its issuer's keys.");
}
