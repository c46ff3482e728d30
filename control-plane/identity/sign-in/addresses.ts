import type { Services } from '../../platform/services.ts';
import { LOGIN_PATH } from './attempt.ts';

/**
 * Where an organisation's provider answers. By id, so that a rename breaks nothing; and each organisation's own, so
 * that one provider cannot have another's answer taken for its own.
 */
export function providerPaths(orgId: number | ':orgId'): Record<'callback' | 'saml' | 'acs' | 'metadata', string> {
  const base = `${LOGIN_PATH}/orgs/${orgId}`;
  return {
    callback: `${base}/callback`,
    saml: `${base}/saml`,
    acs: `${base}/saml/acs`,
    metadata: `${base}/saml/metadata`,
  };
}

export function providerUrl({ rootUrl }: Services, orgId: number, of: keyof ReturnType<typeof providerPaths>): string {
  return rootUrl + providerPaths(orgId)[of];
}
