import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Op } from 'sequelize';
import { joinRunning } from '../../platform/core/coalesce.ts';
import { atMost, every } from '../../platform/core/timers.ts';
import { DAY_MS, later, SECOND_MS } from '../../platform/core/clock.ts';
import { replicas } from '../tables.ts';
import { perServices, type Services } from '../../platform/services.ts';
import { disagreementsWith, liveReplicas, type Replica } from './comparison.ts';
import { removeMarker, writeMarker } from '../../platform/core/replica-markers.ts';
import { traitsOf } from './traits.ts';

const BEAT_MS = 5 * SECOND_MS;
/** A shared directory that takes longer hangs. */
const WRITE_MS = 15 * SECOND_MS;
/** How long a start or a stop waits for a database or a directory that hangs. */
const PATIENCE_MS = 2 * SECOND_MS;

/** Shows this process to the others, by a row and by a file in the shared directory, and compares it with them. */
class Presence {
  /** As last seen. Undefined on SQLite, which has no replicas, and while the database is down. */
  view: { others: Replica[]; disagreements: string[] } | undefined;
  readonly #id = randomUUID();
  #isWritten: boolean | undefined;
  #writingSinceMs: number | undefined;
  #logged: string[] = [];

  constructor(private readonly services: Services) {}

  get isSharedDirUp(): boolean | undefined {
    const isHung = this.#writingSinceMs !== undefined && performance.now() - this.#writingSinceMs > WRITE_MS;
    return isHung ? false : this.#isWritten;
  }

  /** Gives the function that withdraws it. */
  async start(): Promise<() => Promise<void>> {
    if (this.services.db.dialect !== 'mysql') return async () => {};
    const beat = joinRunning<void, void>(() => this.#beat());
    await atMost(PATIENCE_MS, beat());
    const stop = every(BEAT_MS, beat);
    return async () => {
      const withdrawn = stop().then(() => this.#withdraw(this.#id));
      // What is left behind counts for nothing within a minute.
      await atMost(
        PATIENCE_MS,
        withdrawn.catch(() => {}),
      );
    };
  }

  async #beat(): Promise<void> {
    await this.#writeMarker();
    try {
      await this.#compare();
    } catch (err) {
      this.view = undefined;
      this.services.log.debug({ err }, 'cannot compare this replica with the others');
    }
  }

  async #writeMarker(): Promise<void> {
    const { sharedDir, log } = this.services;
    this.#writingSinceMs = performance.now();
    try {
      await writeMarker(sharedDir, this.#id);
      if (this.#isWritten === false) log.info('can write to the shared directory again');
      this.#isWritten = true;
    } catch (err) {
      if (this.#isWritten !== false) log.warn({ err }, 'cannot write to the shared directory');
      this.#isWritten = false;
    }
    this.#writingSinceMs = undefined;
  }

  async #compare(): Promise<void> {
    const { db, clock, keyring, settings, log } = this.services;
    const id = this.#id;
    const state = { traits: traitsOf(this.services), seen_at: clock.now() };
    if (!(await db.of(replicas).update({ id }, state))) {
      const name = `${hostname()}:${settings.FORGEWARD_LISTEN.port}`;
      await db.of(replicas).create({ id, name, key_id: keyring.currentId, ...state });
      const dead = await db.of(replicas).findAll({ seen_at: { [Op.lt]: later(clock.now(), -DAY_MS) } });
      for (const each of dead) await this.#withdraw(each.id);
    }
    const others = (await liveReplicas(this.services)).filter((replica) => replica.id !== id);
    const disagreements = await disagreementsWith(this.services, state.traits, others);
    for (const sentence of disagreements) if (!this.#logged.includes(sentence)) log.warn(sentence);
    if (this.#logged.length && !disagreements.length) log.info('the replicas agree again');
    this.#logged = disagreements;
    this.view = { others, disagreements };
  }

  async #withdraw(id: string): Promise<void> {
    await this.services.db.of(replicas).delete({ id });
    await removeMarker(this.services.sharedDir, id);
  }
}

export const presenceOf = perServices((services) => new Presence(services));
