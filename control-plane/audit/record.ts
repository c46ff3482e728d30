import { createHash } from 'node:crypto';
import type { RowOf } from '../database/table.ts';
import { auditChains, auditEvents } from '../migrations/0001-core.ts';
import type { Services } from '../services.ts';

export type AuditEvent = RowOf<typeof auditEvents>;

export const OPERATOR_CHAIN = 0;
export const FIRST_PREVIOUS_HASH = '0'.repeat(64);
/** For what the service does by itself. */
export const SYSTEM_ACTOR = 'system:forgeward';

export interface AuditEntry {
  /** Null for what belongs to no organisation, and for every partner matter. */
  orgId: number | null;
  actor: string;
  /** Such as `token.created`. */
  action: string;
  /** Never a credential. */
  fields: Record<string, unknown>;
}

export function hashOfEvent(event: Omit<AuditEvent, 'id' | 'hash'>): string {
  const { previous_hash, chain_id, sequence, action, actor, fields_json, created_at } = event;
  const content = [previous_hash, chain_id, sequence, action, actor, fields_json, created_at.toISOString()];
  return createHash('sha256').update(JSON.stringify(content)).digest('hex');
}

/** Adds an event to its chain. It must share the transaction of the change that it records, and should come last in it. */
export async function recordAudit(
  { db, clock }: Services,
  { orgId, actor, action, fields }: AuditEntry,
): Promise<AuditEvent> {
  if (!db.isInTransaction()) throw new Error('an audit event needs the transaction of its change');
  const id = orgId ?? OPERATOR_CHAIN;
  const chains = db.of(auditChains);
  let head = await chains.lock({ id });
  if (!head) {
    await chains.createAll([{ id, sequence: 0, hash: FIRST_PREVIOUS_HASH }], { ignoreDuplicates: true });
    head = (await chains.lock({ id }))!;
  }
  const content = {
    chain_id: id,
    sequence: head.sequence + 1,
    action,
    actor,
    fields_json: JSON.stringify(fields),
    created_at: clock.now(),
    previous_hash: head.hash,
  };
  const event = await db.of(auditEvents).create({ ...content, hash: hashOfEvent(content) });
  await chains.update({ id }, { sequence: event.sequence, hash: event.hash });
  return event;
}
