import { anyFeature } from '../../platform/feature.ts';
import { Op } from 'sequelize';
import { orgs, recordAudit } from '../../tenancy/index.ts';
import { DAY_MS, HOUR_MS, later } from '../../platform/core/clock.ts';
import type { NewRowOf } from '../../platform/database/table.ts';
import { Problem } from '../../platform/http/problems.ts';
import { tokens } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { machineActor, unauthorized } from './authenticate.ts';
import type { Principal } from '../../platform/http/principal.ts';
import { grants, type Scope } from '../../platform/http/scopes.ts';
import { storeToken, type Token } from './store.ts';

export const DEFAULT_TTL_DAYS = 90;
const PARTNER_TTL_DAYS = 30;
export const MAX_ORG_TOKEN_DAYS = 90;
export const MAX_PAT_DAYS = 365;

export type NewToken = Omit<NewRowOf<typeof tokens>, 'hash'>;

export interface MintedToken {
  value: string;
  token: Token;
}

export function isPartnerUser(services: Services, principal: Principal): Promise<boolean> {
  return anyFeature(services, (feature) => feature.isPartnerUser?.(services, principal));
}

/** The lifetime that `POST /auth/tokens` gives when none is asked for. */
export async function defaultTtlDays(services: Services, maker: Principal): Promise<number> {
  return (await isPartnerUser(services, maker)) ? PARTNER_TTL_DAYS : DEFAULT_TTL_DAYS;
}

export function requireNoWider(maker: Principal, scopes: Scope[]): void {
  const lacking = scopes.filter((scope) => !grants(maker.scopes, scope));
  if (lacking.length) {
    throw new Problem(
      'insufficient-scope',
      `No credential is wider than its maker, which lacks ${lacking.join(', ')}.`,
    );
  }
}

/** Changes to an organisation's credentials take turns on its row, so none slips past a revocation or its deletion. */
export async function lockLiveOrg({ db }: Services, orgId: number): Promise<void> {
  const org = await db.of(orgs).lock({ id: orgId });
  if (!org || org.deleted_at) throw unauthorized('The organisation has been deleted.');
}

/** Stores and audits a token that the caller has found permitted. A person's token belongs to no organisation's chain. */
export function issueToken(
  services: Services,
  fields: NewToken,
  auditFields: Record<string, unknown> = {},
): Promise<MintedToken> {
  const orgId = fields.org_id ?? null;
  return services.db.transaction(async () => {
    if (orgId !== null) await lockLiveOrg(services, orgId);
    const minted = await storeToken(services, fields);
    const { id, kind, name, scopes, expires_at, user_id } = minted.token;
    await recordAudit(services, {
      orgId,
      actor: minted.token.identity ? machineActor(minted.token) : fields.created_by,
      action: 'token.created',
      fields: { token_id: id, kind, name, scopes, expires_at, user_id: user_id ?? undefined, ...auditFields },
    });
    return minted;
  });
}

/** A token of the client grant or of an exchange: it lasts an hour, and never beyond `notAfter`. */
export function issueHourToken(
  services: Services,
  fields: Omit<NewToken, 'created_at' | 'expires_at'> & { kind: 'client' | 'exchanged'; org_id: number },
  notAfter: Date | undefined,
  auditFields: Record<string, unknown>,
): Promise<MintedToken> {
  const now = services.clock.now();
  const inAnHour = later(now, HOUR_MS);
  const expires_at = notAfter && notAfter < inAnHour ? notAfter : inAnHour;
  return services.db.transaction(async () => {
    // CI takes these by the thousand, and the audit log already has each one.
    const { org_id, kind } = fields;
    await services.db.of(tokens).delete({ org_id, kind, expires_at: { [Op.lt]: later(now, -DAY_MS) } });
    return issueToken(services, { ...fields, created_at: now, expires_at }, auditFields);
  });
}
