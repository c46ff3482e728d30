import { z } from 'zod';
import { decodeCursor, encodeCursor, MAX_PAGE_SIZE } from '../../platform/http/paging.ts';
import type { Services } from '../../platform/services.ts';
import { type AccessEvent, type AccessRow, presentAccessEvent } from './event.ts';
import { findAccessRows, type Position } from './query.ts';
import { accessRecorder } from './recorder.ts';
import type { AccessQuery } from './schemas.ts';

const positionSchema = z.tuple([z.int(), z.int()]);
const positionOf = ({ occurred_ms, id }: AccessRow): Position => [occurred_ms, id];

/** A page, newest first. */
export async function listAccessEvents(
  services: Services,
  orgId: number,
  { cursor, limit = MAX_PAGE_SIZE, ...filters }: AccessQuery,
): Promise<{ events: AccessEvent[]; next: string | null }> {
  const after = cursor === undefined ? undefined : decodeCursor(cursor, positionSchema);
  if (!after) await accessRecorder(services).catchUp();
  const rows = await findAccessRows(services, orgId, filters, { order: 'DESC', after, limit: limit + 1 });
  const next = rows.length > limit ? encodeCursor(positionOf(rows[limit - 1]!)) : null;
  return { events: rows.slice(0, limit).map(presentAccessEvent), next };
}

/** Every event that the organisation still has, oldest first, in the API's shape. One page is held at a time. */
export async function* accessEventsOf(services: Services, orgId: number): AsyncGenerator<AccessEvent, void> {
  await accessRecorder(services).catchUp();
  // A busy registry would otherwise keep a slow reader going for ever.
  const [newest] = await findAccessRows(services, orgId, {}, { order: 'DESC', limit: 1 });
  if (!newest) return;
  const filters = { until: new Date(newest.occurred_ms + 1) };
  for (let after: Position | undefined; ; ) {
    const rows = await findAccessRows(services, orgId, filters, { order: 'ASC', after, limit: MAX_PAGE_SIZE });
    yield* rows.map(presentAccessEvent);
    if (rows.length < MAX_PAGE_SIZE) return;
    after = positionOf(rows.at(-1)!);
  }
}

/** For the operator: the same person or address has the same pseudonym, within one organisation. */
export function pseudonymised({ keyring }: Services, orgId: number, event: AccessEvent): AccessEvent {
  const pseudonym = (kind: string, value: string | number): string =>
    `${kind}:${keyring.mac('access log pseudonym', `${orgId} ${kind} ${value}`).slice(0, -48)}`;
  const { type, id } = event.actor;
  return {
    ...event,
    actor: { type, id: null, login: id === null ? null : pseudonym('login', id) },
    client_ip: event.client_ip && pseudonym('ip', event.client_ip),
  };
}
