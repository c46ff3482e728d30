import { defineJobKind } from '../jobs/kind.ts';
import { mailMessages } from '../migrations/0017-mail-topics.ts';
import type { Services } from '../services.ts';
import { decryptMessage } from './message.ts';
import { MailRefused, transmit } from './transport.ts';

/** About three days, at the queue's usual pace. */
const MAX_ATTEMPTS = 80;

export const mailDelivery = defineJobKind<{ uuid: string }>({
  name: 'mail',
  maxAttempts: MAX_ATTEMPTS,
  async run({ uuid }, services, job) {
    const row = await services.db.of(mailMessages).find({ uuid });
    if (!row?.encrypted_content) return;
    try {
      await transmit(services, decryptMessage(services.keyring, row.encrypted_content), row, job.signal);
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

async function finish({ db, clock }: Services, uuid: string, status: 'sent' | 'failed'): Promise<void> {
  await db
    .of(mailMessages)
    .update({ uuid, status: 'queued' }, { status, encrypted_content: null, finished_at: clock.now() });
}
