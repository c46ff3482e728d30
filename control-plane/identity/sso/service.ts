import type { RowOf } from '../../platform/database/table.ts';
import { ssoProviders } from '../tables.ts';
import type { Services } from '../../platform/services.ts';

export type SsoProvider = RowOf<typeof ssoProviders>;

export function ssoProviderOf({ db }: Services, orgId: number): Promise<SsoProvider | undefined> {
  return db.of(ssoProviders).findBy('org_id', orgId);
}

/** The keyring's purpose for `encrypted_client_secret`, which makes it worthless in another organisation's row. */
export function clientSecretPurpose(orgId: number): string {
  return `sso client secret ${orgId}`;
}
