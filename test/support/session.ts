import { SESSION_COOKIE } from '../../control-plane/identity/sessions/cookies.ts';
import { startSession } from '../../control-plane/identity/sessions/service.ts';
import { apiClient } from './site.ts';

/** A console session of `user` (`{ id, login }`), in the form that Playwright's `addCookies` takes. */
export async function sessionCookie({ services, url }, user) {
  const value = await startSession(services, { user });
  return { name: SESSION_COOKIE, value, domain: new URL(url).hostname, path: '/_app', httpOnly: true, sameSite: 'Lax' };
}

/** Calls the API as the console does. */
export function consoleClient({ url }, value) {
  const own = { cookie: `${SESSION_COOKIE}=${value}`, origin: url, 'x-forgeward-console': '1' };
  return (method, path, body, headers) => apiClient(url)(method, path, body, { ...own, ...headers });
}
