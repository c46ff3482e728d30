import { atMost } from '../../platform/core/timers.ts';
import { joinRunning } from '../../platform/core/coalesce.ts';
import { requestCounter } from '../../platform/rate-limits/counter.ts';
import { presenceOf } from '../replicas/presence.ts';
import { perServices, type Services } from '../../platform/services.ts';

const PROBE_MS = 3000;

/** Those that this site does not use are undefined. */
export interface Dependencies {
  database: boolean;
  forge: boolean;
  valkey: boolean | undefined;
  shared_directory: boolean | undefined;
}

/**
 * Gives what `ask` gives, or undefined when it fails or is slow. Callers share one run, so that neither a flood of them
 * nor a server that hangs piles up requests.
 */
export function bounded<Answer>(ask: () => Promise<Answer>): () => Promise<Answer | undefined> {
  const shared = joinRunning<void, Answer>(ask);
  return joinRunning<void, Answer | undefined>(() =>
    atMost(
      PROBE_MS,
      shared().catch(() => undefined),
    ),
  );
}

const probes = perServices(({ db, forge }) => [
  bounded(() => db.sequelize.authenticate().then(() => true)),
  bounded(() => forge.call('GET', '/user').then(() => true)),
]);

export async function probeDependencies(services: Services): Promise<Dependencies> {
  const [database = false, forge = false] = await Promise.all(probes(services).map((probe) => probe()));
  const valkey = requestCounter(services).isValkeyUp;
  return { database, forge, valkey, shared_directory: presenceOf(services).isSharedDirUp };
}
