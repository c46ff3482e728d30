import type { Request, Response } from 'express';
import { recordAudit } from '../audit/record.ts';
import type { Services } from '../services.ts';
import { authenticate } from '../tokens/authenticate.ts';
import { membershipOf, requireAccess, requireScope } from './authorize.ts';
import { clientAddress, peerAddress } from './client-address.ts';
import { readInput } from './input.ts';
import { type Limit, RateMeter } from './rate-limit.ts';
import { type Audit, isOrgRoute, type Route } from './route.ts';
import { asProblem, sendJson, sendProblem } from './send.ts';

const ORG_LIMIT_FACTOR = 10;

/** Takes a request through the steps that every route shares, and then to its handler. */
export async function serveRoute(
  services: Services,
  route: Route,
  request: Request,
  response: Response,
): Promise<void> {
  const meter = new RateMeter(services, response);
  response.setHeader('Cache-Control', 'no-store');
  try {
    const caller = await admit(services, route, request, meter);
    const input = await readInput(route, request, response);
    const { status, headers, body } = await route.handle({ ...caller, ...input, request, response }, services);
    if (response.headersSent) return;
    for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
    if (body === undefined) response.writeHead(status).end();
    else sendJson(response, status, body);
  } catch (error) {
    // Only callers who could not be identified are counted by address, so they cannot use up a neighbour's token.
    const refusal = meter.isCharged
      ? undefined
      : await meter.charge(addressLimit(services, route, request)).catch(asProblem);
    const problem = refusal ?? asProblem(error);
    sendProblem(services, response, route.amendProblem?.(problem) ?? problem, `${route.method} ${route.path}`);
  }
}

async function admit(services: Services, route: Route, request: Request, meter: RateMeter): Promise<object> {
  if (route.access === 'public') {
    await meter.charge(addressLimit(services, route, request));
    return {};
  }
  const { name, perMinute } = usualLimit(services, request);
  const principal = await authenticate(services, request.headers.authorization);
  await meter.charge({ name, key: String(principal.tokenId), perMinute });
  const guarded = await route.guard?.(principal, services);
  requireScope(principal, route.access === 'operator' ? '*' : route.scope);

  const { slug, org: orgParameter } = request.params;
  const membership = isOrgRoute(route)
    ? await membershipOf(services, principal, String(slug ?? orgParameter))
    : undefined;
  const orgId = membership?.org.id ?? principal.orgId;
  if (orgId !== undefined)
    await meter.charge({ name: `org-${name}`, key: String(orgId), perMinute: perMinute * ORG_LIMIT_FACTOR });
  requireAccess(principal, membership?.role, route.access);

  const audit: Audit = (action, fields) =>
    recordAudit(services, { orgId: orgId ?? null, actor: principal.actor, action, fields });
  return { principal, user: principal.user, ...membership, guarded, audit };
}

function usualLimit({ settings }: Services, { method }: Request): Omit<Limit, 'key'> {
  return method === 'GET' || method === 'HEAD'
    ? { name: 'read', perMinute: settings.FORGEWARD_READS_PER_MINUTE }
    : { name: 'write', perMinute: settings.FORGEWARD_WRITES_PER_MINUTE };
}

function addressLimit(services: Services, route: Route, request: Request): Limit {
  const address = clientAddress(services, request) || peerAddress(request);
  if (route.requestsPerMinute)
    return { name: 'attempts', key: `${route.path} ${address}`, perMinute: route.requestsPerMinute };
  return { ...usualLimit(services, request), key: `address ${address}` };
}
