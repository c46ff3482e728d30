import ipaddr from 'ipaddr.js';

/** Tells whether an address lies in any of the given addresses and CIDR ranges. */
export function rangeMatcher(ranges: string[]): (address: string) => boolean {
  const parsed = ranges.map((range) =>
    ipaddr.parseCIDR(range.includes('/') ? range : `${range}/${range.includes(':') ? 128 : 32}`),
  );
  return (address) => {
    if (!parsed.length || !ipaddr.isValid(address)) return false;
    const plain = ipaddr.process(address);
    return parsed.some((range) => range[0].kind() === plain.kind() && plain.match(range));
  };
}
