import ipaddr from 'ipaddr.js';
import { rangeMatcher } from '../core/address-ranges.ts';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const plain = ipaddr.process(address);
  if (plain.kind() === 'ipv4') return plain.range() === 'unicast';
  // A host without IPv4 reaches it through NAT64, which carries the real address in the last four bytes.
  if (plain.match(NAT64)) return isPublicAddress(plain.toByteArray().slice(12).join('.'));
  return plain.match(GLOBAL_IPV6) && plain.range() === 'unicast';
}

/** Which addresses a request may connect to: those in the operator's ranges, and public ones unless `listedOnly`. */
export function addressRule(allowedRanges: string[], { listedOnly = false } = {}): (address: string) => boolean {
  const isListed = rangeMatcher(allowedRanges);
  return (address) => isListed(address) || (!listedOnly && isPublicAddress(address));
}
