import { randomBytes } from 'node:crypto';
import type { ForgeUser } from '../../../plugin/directory.ts';
import { recordAudit } from '../../tenancy/index.ts';
import { HOUR_MS, later } from '../../platform/core/clock.ts';
import { tokens } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { machineActor } from '../tokens/authenticate.ts';
import type { FederatedIdentity, Principal } from '../../platform/http/principal.ts';
import { type Scope, SCOPES } from '../../platform/http/scopes.ts';
import { hashCredential } from '../../platform/core/credentials.ts';

export const SESSION_MS = 8 * HOUR_MS;

const NOT_FOR_FEDERATED: Scope[] = ['*', 'tokens:manage', 'sso:write', 'partner:read', 'partner:write'];
const FEDERATED_SCOPES = SCOPES.filter((scope) => !NOT_FOR_FEDERATED.includes(scope));

export type SessionHolder =
  | { user: Pick<ForgeUser, 'id' | 'login'> }
  | { orgId: number; identity: FederatedIdentity; name: string; permits: (scope: Scope) => boolean };

/** Gives the cookie's value. A session is a kind of token, so all that revokes or limits tokens reaches it too. */
export function startSession(services: Services, holder: SessionHolder): Promise<string> {
  const { db, clock } = services;
  const value = randomBytes(32).toString('base64url');
  const whose =
    'user' in holder
      ? { user_id: holder.user.id, name: holder.user.login, created_by: holder.user.login, scopes: ['*' as const] }
      : {
          org_id: holder.orgId,
          identity: holder.identity,
          name: Array.from(holder.name).slice(0, 100).join(''),
          created_by: 'federated',
          scopes: FEDERATED_SCOPES.filter(holder.permits),
        };
  return db.transaction(async () => {
    const created_at = clock.now();
    const expires_at = later(created_at, SESSION_MS);
    const session = await db
      .of(tokens)
      .create({ kind: 'session', hash: hashCredential(value), ...whose, created_at, expires_at });
    const { id, org_id, identity } = session;
    await recordAudit(services, {
      orgId: org_id,
      actor: identity ? machineActor(session) : session.created_by,
      action: 'session.started',
      fields: { token_id: id, expires_at, role: identity?.role, rule_ids: identity?.ruleIds },
    });
    return value;
  });
}

export function endSession(services: Services, { tokenId, orgId, actor }: Principal): Promise<void> {
  const { db, clock } = services;
  return db.transaction(async () => {
    const live = { id: tokenId, kind: 'session' as const, revoked_at: null };
    if (!(await db.of(tokens).update(live, { revoked_at: clock.now() }))) return;
    await recordAudit(services, {
      orgId: orgId ?? null,
      actor,
      action: 'session.ended',
      fields: { token_id: tokenId },
    });
  });
}
