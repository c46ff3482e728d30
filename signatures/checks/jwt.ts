import type { Candidate } from '../rule.ts';
import { decodeBase64, readsAsWords } from './text.ts';

type Claims = Record<string, unknown>;

/** A signed token that is neither a tutorial's sample nor meant for browsers. */
export function isSignedJwt({ value }: Candidate): boolean {
  const claims = signedClaims(value);
  return claims !== undefined && !isSample(claims) && claims.role !== 'anon';
}

export function isSupabaseServiceJwt({ value }: Candidate): boolean {
  const claims = signedClaims(value);
  return claims?.role === 'service_role' && !isSample(claims);
}

function signedClaims(token: string): Claims | undefined {
  const [header = '', payload = '', signature = ''] = token.split('.');
  const algorithm = parseObject(header)?.alg;
  if (typeof algorithm !== 'string' || algorithm.toLowerCase() === 'none' || readsAsWords(signature)) return undefined;
  return parseObject(payload);
}

function isSample(claims: Claims): boolean {
  return (claims.sub === '1234567890' && claims.name === 'John Doe') || claims.iss === 'supabase-demo';
}

function parseObject(part: string): Claims | undefined {
  try {
    // The pattern admits only parts that begin with an opening brace.
    return JSON.parse(decodeBase64(part)) as Claims;
  } catch {
    return undefined;
  }
}
