import { DAY_MS, later } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { defineJobKind, doublingBackOffMs } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { forgeEvents, webhookDeliveries, webhooks } from '../tables.ts';
import { counters } from '../../platform/core/counters.ts';
import { type Attempt, sendAttempt } from '../../platform/outbound/attempt.ts';
import type { Services } from '../../platform/services.ts';
import { secretOf, urlOf, type Webhook } from './secrets.ts';

export type Delivery = RowOf<typeof webhookDeliveries>;
type StoredEvent = RowOf<typeof forgeEvents>;

export const TEST_EVENT = 'ping';
const RETRY_WINDOW_MS = DAY_MS;
const LOGGED_ATTEMPTS = 100;

export const deliveryJob = defineJobKind<{ deliveryId: number; webhookId: number }>({
  name: 'webhook-delivery',
  // A receiver that hangs holds only its own few places, of many.
  concurrency: 256,
  group: { of: ({ webhookId }) => webhookId, concurrency: 4 },
  async run({ deliveryId: id }, services, job) {
    const { db, clock } = services;
    const delivery = await db.of(webhookDeliveries).find({ id });
    if (!delivery || delivery.ended_at) return undefined;
    // The process ended between storing a failure and putting the job off.
    if (delivery.next_attempt_at && delivery.next_attempt_at > clock.now())
      return { retryAt: delivery.next_attempt_at };
    const webhook = await db.of(webhooks).find({ id: delivery.webhook_id, org_id: delivery.org_id });
    if (!webhook || !(webhook.active || delivery.event_type === TEST_EVENT)) {
      await job.transaction(() => giveUp(services, id, `the webhook was ${webhook ? 'switched off' : 'deleted'}`));
      return undefined;
    }

    const { uuid, type, body } = (await db.of(forgeEvents).find({ uuid: delivery.event_uuid }))!;
    const message = {
      url: urlOf(services, webhook),
      secret: secretOf(services, webhook),
      event: type,
      eventId: uuid,
      body,
    };
    const startedAt = clock.now();
    const attempt = await sendAttempt(services, message, job.signal);
    const next = afterAttempt(delivery, attempt, startedAt, clock.now());
    await job.transaction(() => db.of(webhookDeliveries).update({ id }, next));
    counters(services).webhookAttempts.add(next.status);
    return next.next_attempt_at ? { retryAt: next.next_attempt_at } : undefined;
  },
  onFailure: ({ deliveryId }, services) => giveUp(services, deliveryId, "a fault in Forgeward; see the operator's log"),
});

/** The table of states. The last wait is cut short, so that the last attempt comes just as the window ends. */
function afterAttempt(
  delivery: Delivery,
  attempt: Attempt,
  startedAt: Date,
  now: Date,
): Partial<Delivery> & { status: 'delivered' | 'retrying' | 'failed' } {
  const { id, outcome, statusCode, durationMs, redirects, error } = attempt;
  const logged = {
    id,
    attempted_at: startedAt.toISOString(),
    duration_ms: durationMs,
    status_code: statusCode,
    redirects,
    error,
  };
  const log = { attempts: [...delivery.attempts, logged].slice(-LOGGED_ATTEMPTS), error };
  const retry_until = delivery.retry_until ?? later(startedAt, RETRY_WINDOW_MS);
  if (outcome !== 'retry' || now >= retry_until) {
    return { ...log, status: outcome === 'delivered' ? 'delivered' : 'failed', next_attempt_at: null, ended_at: now };
  }
  const failures = delivery.failures + 1;
  const waitMs = Math.min(doublingBackOffMs(failures), retry_until.getTime() - now.getTime());
  return { ...log, status: 'retrying', failures, retry_until, next_attempt_at: later(now, waitMs) };
}

function giveUp({ db, clock }: Services, id: number, error: string): Promise<number> {
  return db
    .of(webhookDeliveries)
    .update({ id, ended_at: null }, { status: 'failed', error, next_attempt_at: null, ended_at: clock.now() });
}

/** A delivery that is new, or begins again. */
export const UNDER_WAY = {
  status: 'attempting',
  failures: 0,
  retry_until: null,
  next_attempt_at: null,
  error: null,
  ended_at: null,
} as const;

export async function startDelivery(services: Services, webhook: Webhook, event: StoredEvent): Promise<Delivery> {
  const delivery = await services.db.of(webhookDeliveries).create({
    ...UNDER_WAY,
    org_id: webhook.org_id,
    webhook_id: webhook.id,
    repo_id: event.repo_id,
    event_uuid: event.uuid,
    event_type: event.type,
    attempts: [],
    created_at: event.received_at,
  });
  await enqueue(services, deliveryJob, { deliveryId: delivery.id, webhookId: webhook.id });
  return delivery;
}

/** Call it in the transaction that stores the event. */
export async function fanOut(services: Services, event: StoredEvent): Promise<void> {
  if (event.org_id === null) return;
  for (const repo_id of new Set([null, event.repo_id])) {
    for (const webhook of await services.db.of(webhooks).findAll({ org_id: event.org_id, repo_id, active: true })) {
      if (webhook.events.includes('*') || webhook.events.includes(event.type))
        await startDelivery(services, webhook, event);
    }
  }
}
