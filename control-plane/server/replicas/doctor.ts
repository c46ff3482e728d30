import type { Check } from '../../../plugin/install/doctor.ts';
import type { DoctorCheck } from '../../platform/core/doctor-check.ts';
import { disagreementsWith, liveReplicas, unlessUnmigrated } from './comparison.ts';
import { requireSiteKeys } from './site-keys.ts';
import { traitsOf } from './traits.ts';

/** Compares this host's settings and files with every running replica, its own included. */
export const replicasCheck: DoctorCheck = async (services) => {
  if (services.db.dialect !== 'mysql') return [];
  await requireSiteKeys(services);
  const running = (await unlessUnmigrated(liveReplicas(services))) ?? [];
  const disagreements = await disagreementsWith(services, traitsOf(services), running);
  const checks = disagreements.map((message): Check => ({ status: 'warning', message }));
  if (running.length > 1 && !services.settings.FORGEWARD_VALKEY_URL) {
    checks.push({ status: 'warning', message: 'each replica counts rate limits by itself: set FORGEWARD_VALKEY_URL' });
  }
  if (checks.length || !running.length) return checks;
  return [{ status: 'ok', message: `this host is set up like ${running.map(({ name }) => name).join(', ')}` }];
};
