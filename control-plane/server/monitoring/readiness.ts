import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '../../platform/core/clock.ts';
import { presenceOf } from '../replicas/presence.ts';
import { perServices, type Services } from '../../platform/services.ts';
import { probeDependencies } from './dependencies.ts';

export interface Readiness {
  status: 'ok' | 'degraded' | 'unavailable' | 'stopping';
  checks: Record<string, 'ok' | 'unavailable' | 'differ'>;
}

const lifeOf = perServices(() => ({ isStopping: false }));

export function isStopping(services: Services): boolean {
  return lifeOf(services).isStopping;
}

/** Fails the probes while all else is still served, so that a load balancer looks away before the port closes. */
export async function drain(services: Services): Promise<void> {
  lifeOf(services).isStopping = true;
  const seconds = services.settings.FORGEWARD_DRAIN_SECONDS;
  if (seconds) await sleep(seconds * SECOND_MS);
}

/** Anyone may read it, so it names no host. What fails on all replicas at once and stops no request only degrades. */
export async function readiness(services: Services): Promise<Readiness> {
  if (isStopping(services)) return { status: 'stopping', checks: {} };
  const dependencies = await probeDependencies(services);
  const checks: Readiness['checks'] = {};
  for (const [name, isUp] of Object.entries(dependencies)) {
    if (isUp !== undefined) checks[name] = isUp ? 'ok' : 'unavailable';
  }
  const { view } = presenceOf(services);
  if (view?.others.length) checks.replicas = view.disagreements.length ? 'differ' : 'ok';

  if (!dependencies.database || !dependencies.forge) return { status: 'unavailable', checks };
  return { status: Object.values(checks).every((outcome) => outcome === 'ok') ? 'ok' : 'degraded', checks };
}
