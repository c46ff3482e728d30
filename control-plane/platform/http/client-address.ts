import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { rangeMatcher } from '../core/address-ranges.ts';
import { perServices, type Services } from '../services.ts';

const isTrustedProxy = perServices(({ settings }) => rangeMatcher(settings.FORGEWARD_TRUSTED_PROXIES));

export function peerAddress({ socket }: IncomingMessage): string {
  return (socket.remoteAddress ?? '').replace(/^::ffff:(?=\d+\.)/, '');
}

export function isFromTrustedProxy(services: Services, request: IncomingMessage): boolean {
  return isTrustedProxy(services)(peerAddress(request));
}

/** The peer's address when no proxy is configured; else the one that a configured proxy forwarded; else empty. */
export function clientAddress(services: Services, request: IncomingMessage): string {
  if (!services.settings.FORGEWARD_TRUSTED_PROXIES.length) return peerAddress(request);
  if (!isFromTrustedProxy(services, request)) return '';
  const forwarded = request.headers['x-forwarded-for'] ?? request.headers['x-real-ip'] ?? '';
  const hops = String(forwarded).split(/\s*,\s*/);
  // Each proxy appends its peer. What stands to the left of the last stranger is that stranger's own claim.
  const client = hops.findLast((hop) => !isTrustedProxy(services)(hop)) ?? hops[0]!;
  return isIP(client) ? client : '';
}
