import { createHash, randomUUID } from 'node:crypto';
import { enqueue } from '../jobs/queue.ts';
import { mailMessages } from '../tables.ts';
import type { Services } from '../services.ts';
import { mailDelivery } from './delivery.ts';
import { encryptMessage, type Message } from './message.ts';

export interface Mail extends Message {
  /** Of all the messages with this key only the first is sent, such as `token-expiring 12`. Remembered for two years. */
  once?: string;
  /** Lets `withdrawMail` take it back while it waits. */
  topic?: string;
}

/** Joins the open transaction, so the message goes out exactly if the change stands. False if `once` held it back. */
export function queueMail(services: Services, { once, topic, ...message }: Mail): Promise<boolean> {
  const { db, clock, keyring } = services;
  const row = {
    uuid: randomUUID(),
    once_hash: once === undefined ? null : createHash('sha256').update(once).digest('hex'),
    topic,
    status: 'queued' as const,
    encrypted_content: encryptMessage(keyring, message),
    created_at: clock.now(),
  };
  return db.transaction(async () => {
    await db.of(mailMessages).createAll([row], { ignoreDuplicates: once !== undefined });
    if (!(await db.of(mailMessages).count({ uuid: row.uuid }))) return false;
    await enqueue(services, mailDelivery, { uuid: row.uuid });
    return true;
  });
}

export async function withdrawMail({ db }: Services, topic: string): Promise<void> {
  await db.of(mailMessages).delete({ topic, status: 'queued' });
}
