import type { Services } from '../../platform/services.ts';
import type { Endpoint } from './sources.ts';

const PURPOSE = 'siem address';

/** Some collectors have their key in the address. */
export function sealUrl({ keyring }: Services, url: string): string {
  return keyring.encrypt(PURPOSE, url);
}

/** Older rows hold it in clear. No encrypted value has a colon. */
export function urlOf({ keyring }: Services, { url }: Endpoint): string {
  return url.includes(':') ? url : keyring.decrypt(PURPOSE, url);
}
