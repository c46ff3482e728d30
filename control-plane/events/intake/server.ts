import { setTimeout as sleep } from 'node:timers/promises';
import { localUrlOf } from '../../../plugin/install/forge-address.ts';
import { SECOND_MS } from '../../platform/core/clock.ts';
import { listen } from '../../platform/core/listen.ts';
import { outageProblem } from '../../platform/http/outage.ts';
import { isServedElsewhere } from '../../platform/core/replica-markers.ts';
import { perServices, type Services } from '../../platform/services.ts';
import { intakeUrlOf } from './address.ts';
import { Inbox } from './inbox.ts';
import type { Announcer } from './listeners.ts';
import { type Answer, createReceiver } from './receiver.ts';
import { leaveStandIn, renewStandIn } from './stand-in.ts';

const RENEW_MS = 2 * SECOND_MS;
const TAKEN = {
  stored: [202, 'Stored.'],
  known: [200, 'Already stored.'],
  waiting: [202, 'Kept on disk until the database is back.'],
} satisfies Record<string, Answer>;

/** `serve` sets it. A demo's forge stops with us, and needs none. */
export const standInWish = perServices(() => ({ isWanted: false }));

/** A listener of its own, since every user's webhooks can reach it. */
export async function startIntake(services: Services, announcer: Announcer): Promise<() => Promise<void>> {
  const { settings, log, home, keyring, sharedDir } = services;
  const address = settings.FORGEWARD_INTAKE_LISTEN;
  if (!address) return async () => {};
  const inbox = new Inbox(services, announcer);
  const post = {
    home,
    keys: keyring.folder,
    intakeUrl: intakeUrlOf(settings)!,
    proxy: settings.FORGEWARD_WEBHOOK_PROXY,
  };
  const receiver = createReceiver({
    ...post,
    keyring,
    onTooLarge: () => log.warn('an event of the forge was too large to take'),
    take: (arrival) =>
      inbox.take(arrival).then(
        (result) => TAKEN[result],
        (err: unknown): Answer => {
          log.warn({ err }, 'could not store an event of the forge');
          return [503, `The event could not be stored. ${outageProblem(err)?.message ?? ''}`.trim()];
        },
      ),
  });
  /** Behind a load balancer, another replica takes the events while we are away. */
  const isShared = async (): Promise<boolean> => Boolean(settings.FORGEWARD_INTAKE_URL) && isServedElsewhere(sharedDir);

  async function takeEvents(): Promise<void> {
    let standIn: 'whole' | 'gap' | undefined;
    await listen(receiver.server, address!, 'FORGEWARD_INTAKE_LISTEN').catch(async (error: unknown) => {
      standIn = await renewStandIn(localUrlOf(address!), keyring, post);
      if (!standIn) throw error;
    });
    await inbox.listening({ isSeamless: standIn === 'whole' || (await isShared()) });
  }

  await inbox.start();
  await takeEvents().catch(async (error: unknown) => {
    await inbox.stop();
    throw error;
  });
  const stopping = new AbortController();
  const renewing = (async () => {
    while (
      !receiver.server.listening &&
      (await sleep(RENEW_MS, true, { signal: stopping.signal }).catch(() => false))
    ) {
      await takeEvents().catch((err: unknown) => {
        inbox.deaf();
        log.warn({ err }, "cannot take the forge's events");
      });
    }
  })();

  return async () => {
    stopping.abort();
    await renewing;
    if (receiver.server.listening && standInWish(services).isWanted && !(await isShared())) {
      await leaveStandIn(post, receiver.server).then(
        () => log.info("A stand-in keeps the forge's events for the next server, for up to 15 minutes"),
        (err: unknown) => log.warn({ err }, "the forge's events will be missed until the next start"),
      );
    }
    if (receiver.server.listening) await receiver.stop();
    await inbox.stop();
  };
}
