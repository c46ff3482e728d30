import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import type { Services } from '../services.ts';
import type { Principal } from './principal.ts';
import { clientAddress, peerAddress } from './client-address.ts';
import type { Limit } from './rate-limit.ts';
import type { Route } from './route.ts';

const ORG_LIMIT_FACTOR = 10;

function usualLimit({ settings }: Services, { method }: IncomingMessage, key: string): Limit {
  return method === 'GET' || method === 'HEAD'
    ? { name: 'read', key, perMinute: settings.FORGEWARD_READS_PER_MINUTE }
    : { name: 'write', key, perMinute: settings.FORGEWARD_WRITES_PER_MINUTE };
}

export function tokenLimit(services: Services, request: IncomingMessage, { tokenId }: Principal): Limit {
  return usualLimit(services, request, String(tokenId));
}

export function orgLimit(services: Services, request: IncomingMessage, orgId: number): Limit {
  const { name, key, perMinute } = usualLimit(services, request, String(orgId));
  return { name: `org-${name}`, key, perMinute: perMinute * ORG_LIMIT_FACTOR };
}

export function addressLimit(
  services: Services,
  request: IncomingMessage,
  route?: Pick<Route, 'path' | 'requestsPerMinute'>,
): Limit {
  const source = sourceOf(clientAddress(services, request) || peerAddress(request));
  return route?.requestsPerMinute
    ? { name: 'attempts', key: `${route.path} ${source}`, perMinute: route.requestsPerMinute }
    : usualLimit(services, request, `address ${source}`);
}

/** One IPv6 host can use any address of its /64. */
function sourceOf(address: string): string {
  if (!ipaddr.IPv6.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}
