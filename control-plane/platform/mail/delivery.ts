import { HOUR_MS, later } from '../core/clock.ts';
import { defineJobKind } from '../jobs/kind.ts';
import { jobs, mailMessages } from '../tables.ts';
import type { Services } from '../services.ts';
import { decryptMessage } from './message.ts';
import { mailServerOf } from './server.ts';
import { MailRefused, transmit } from './transport.ts';

/** About three days, at the queue's usual pace. */
const MAX_ATTEMPTS = 80;

export const mailDelivery = defineJobKind<{ uuid: string }>({
  name: 'mail',
  maxAttempts: MAX_ATTEMPTS,
  async run({ uuid }, services, job) {
    const row = await services.db.of(mailMessages).find({ uuid });
    if (!row?.encrypted_content) return;
    const server = mailServerOf(services);
    if (!server) return { retryAt: later(services.clock.now(), HOUR_MS) };
    try {
      await transmit(services, server, decryptMessage(services.keyring, row.encrypted_content), row, job.signal);
    } catch (err) {
      if (!(err instanceof MailRefused)) throw err;
      services.log.warn({ err, mail: row.id }, 'a message was refused for good');
      return finish(services, uuid, 'failed');
    }
    // Whoever holds the lease by now, it has been sent.
    await finish(services, uuid, 'sent');
  },
  onFailure: ({ uuid }, services) => finish(services, uuid, 'failed'),
});

/** What has waited for a server need not wait for its next turn. */
export async function releaseHeldMail(services: Services): Promise<void> {
  if (services.db.isHeld || !mailServerOf(services)) return;
  const held = { kind: mailDelivery.name, status: 'waiting', failures: 0 } as const;
  await services.db.of(jobs).update(held, { due_at_ms: services.clock.now().getTime() });
}

async function finish({ db, clock }: Services, uuid: string, status: 'sent' | 'failed'): Promise<void> {
  await db
    .of(mailMessages)
    .update({ uuid, status: 'queued' }, { status, encrypted_content: null, finished_at: clock.now() });
}
