import { type Request, type RequestHandler, type Response, Router } from 'express';
import { addressLimit } from '../http/limits.ts';
import { RateMeter } from '../http/rate-limit.ts';
import { asProblem } from '../http/send.ts';
import type { Services } from '../services.ts';
import { cookieOptions, SESSION_COOKIE } from '../sessions/cookies.ts';
import { SESSION_MS } from '../sessions/service.ts';
import {
  type Attempt,
  CONSOLE_PATH,
  codeOf,
  keepAttempt,
  LOGIN_PATH,
  newAttempt,
  type SignInCode,
  SignInError,
  takeAttempt,
} from './attempt.ts';
import { FORGE_CALLBACK_PATH, finishForgeSignIn, forgeSignInUrl } from './forge.ts';

/** A whole office may share an address. */
const LIMIT = { path: LOGIN_PATH, requestsPerMinute: 300 };

function codeOfFailure({ log }: Services, error: unknown): SignInCode {
  if (error instanceof SignInError) {
    log.info({ reason: error.reason }, 'a sign-in was refused');
    return error.code;
  }
  const { code, options } = asProblem(error);
  if (code === 'rate-limited') return 'rate_limited';
  if (!options.cause) return 'invalid_response';
  log[code === 'internal-error' ? 'error' : 'warn']({ err: options.cause }, 'a sign-in failed');
  return 'unavailable';
}

export function signInPages(services: Services): Router {
  /** Every step ends in a redirect: to where `next` says, or to the console with the reason. */
  const step =
    (next: (request: Request, response: Response) => Promise<string>): RequestHandler =>
    async (request, response) => {
      let location: string;
      try {
        await new RateMeter(services, response).charge(addressLimit(services, request, LIMIT));
        location = await next(request, response);
      } catch (error) {
        location = `${CONSOLE_PATH}?sign_in_error=${codeOfFailure(services, error)}`;
      }
      response.writeHead(303, { Location: location, 'Cache-Control': 'no-store', 'Referrer-Policy': 'no-referrer' });
      response.end();
    };

  const lastStep = (finish: (services: Services, attempt: Attempt, code: string) => Promise<string>): RequestHandler =>
    step(async (request, response) => {
      const attempt = takeAttempt(services, request, response);
      const session = await finish(services, attempt, codeOf(request));
      response.cookie(SESSION_COOKIE, session, { ...cookieOptions(services), maxAge: SESSION_MS });
      return attempt.returnTo;
    });

  async function beginWithForge(request: Request, response: Response): Promise<string> {
    const attempt = newAttempt(services, request);
    const url = await forgeSignInUrl(services, attempt);
    keepAttempt(services, response, attempt);
    return url;
  }

  return Router({ caseSensitive: true })
    .get(LOGIN_PATH, step(beginWithForge))
    .get(FORGE_CALLBACK_PATH, lastStep(finishForgeSignIn));
}
