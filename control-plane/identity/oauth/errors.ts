import { PROBLEM_TYPES, Problem, type ProblemCode } from '../../platform/http/problems.ts';

type OauthError = 'invalid_request' | 'invalid_client' | 'invalid_grant' | 'invalid_scope' | 'unsupported_grant_type';

export function oauthProblem(error: OauthError, detail: string): Problem {
  if (error !== 'invalid_client' && error !== 'invalid_grant') {
    return new Problem('invalid-request', detail, { members: { error } });
  }
  const challenge = error === 'invalid_client' ? 'Basic realm="Forgeward"' : 'Bearer';
  return new Problem('unauthorized', detail, { members: { error }, headers: { 'WWW-Authenticate': challenge } });
}

/** OAuth libraries read `error` and `error_description` (RFC 6749), not a problem's own members. */
export function withOauthError({ code, message, options }: Problem): Problem {
  const error_description = message.replace(/["\\]/g, "'").replace(/[^ -~]/g, '?');
  return new Problem(code, message, {
    ...options,
    members: { error: usualError(code), error_description, ...options.members },
  });
}

function usualError(code: ProblemCode): string {
  if (code === 'unauthorized') return 'invalid_grant';
  if (code === 'rate-limited' || code === 'unavailable') return 'temporarily_unavailable';
  return PROBLEM_TYPES[code].status >= 500 ? 'server_error' : 'invalid_request';
}
