import { join } from 'node:path';
import { z } from 'zod';
import { SECOND_MS } from '../core/clock.ts';
import { joinRunning } from '../core/coalesce.ts';
import { FileSpool } from '../core/file-spool.ts';
import { isDatabaseAway, isDatabaseOutage } from '../database/database.ts';
import type { Services } from '../services.ts';
import type { Announcer } from './listeners.ts';
import { type Arrival, storeEvent } from './service.ts';

const MAX_BYTES = 1024 * 1024 * 1024;
const DRAIN_MS = SECOND_MS;

const waitingSchema = z.object({
  version: z.literal(1),
  uuid: z.string(),
  type: z.string(),
  body: z.string(),
  owner_id: z.int().nullable(),
  repo_id: z.int().nullable(),
  received_at: z.iso.datetime(),
});

export function intakeSpoolOf(home: string): string {
  return join(home, 'intake-spool');
}

/** Takes the forge's events. It never sends one again, so those that find the database down wait for it on disk. */
export class Inbox {
  readonly #spool: FileSpool<z.output<typeof waitingSchema>>;
  /** Left on disk for the next start, so that they hold up no other. */
  readonly #refused = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly announcer: Announcer,
  ) {
    this.#spool = new FileSpool(intakeSpoolOf(services.home), MAX_BYTES, waitingSchema);
  }

  async start(): Promise<void> {
    await this.#spool.open();
    this.#timer = setInterval(() => void this.#drain(), DRAIN_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.#drain();
  }

  /** Throws when neither the database nor the disk has the event. */
  async take(arrival: Arrival): Promise<'stored' | 'known' | 'waiting'> {
    const { db, clock } = this.services;
    let isNew: boolean;
    try {
      isNew = await storeEvent(this.services, this.announcer, arrival);
    } catch (error) {
      const { uuid, type, body, ownerId: owner_id, repoId: repo_id } = arrival;
      const waiting = { uuid, type, body, owner_id, repo_id, received_at: clock.now().toISOString() };
      if (isDatabaseOutage(error) && (await this.#spool.add({ version: 1, ...waiting }))) return 'waiting';
      throw error;
    }
    await db.flush();
    return isNew ? 'stored' : 'known';
  }

  readonly #drain = joinRunning<void, void>(async () => {
    for (const name of this.#spool.names()) {
      if (!this.#timer) return;
      if (this.#refused.has(name)) continue;
      try {
        await this.#store(name);
      } catch (err) {
        if (isDatabaseAway(err)) return;
        if (!isDatabaseOutage(err)) this.#refused.add(name);
        this.services.log.warn({ err, name }, 'a waiting event of the forge could not be stored');
      }
    }
  });

  async #store(name: string): Promise<void> {
    const { db, log } = this.services;
    const waiting = await this.#spool.read(name);
    if (waiting === 'damaged') log.warn({ name }, 'a damaged event of the forge was set aside');
    if (typeof waiting !== 'string') {
      const { uuid, type, body, owner_id: ownerId, repo_id: repoId, received_at } = waiting;
      await storeEvent(this.services, this.announcer, { uuid, type, body, ownerId, repoId }, new Date(received_at));
      await db.flush();
    }
    await this.#spool.remove(name);
  }
}
