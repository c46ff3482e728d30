import { messageOf } from '../../plugin/host/files.ts';
import type { Check, Examination } from '../../plugin/install/doctor.ts';
import { readForgeAddress } from '../../plugin/install/forge-address.ts';
import { openSite, type Target } from '../../plugin/install/site.ts';
import type { ServerSettings } from '../core/settings.ts';
import { DOCTOR_CHECKS, type LocalForge } from './checks.ts';
import { openCheckedServices } from './database.ts';

async function orProblem(check: () => Check[] | Promise<Check[]>): Promise<Check[]> {
  try {
    return await check();
  } catch (error) {
    return [{ status: 'problem', message: messageOf(error) }];
  }
}

/** Of several forges that one home protects, the one that the control plane serves. */
function servedForge(targets: Target[], settings: ServerSettings): LocalForge | undefined {
  const forges = targets.flatMap((target) => {
    try {
      return target.kind === 'forge' ? [{ site: openSite(target), address: readForgeAddress(target.path) }] : [];
    } catch {
      // The examination of that target names its fault.
      return [];
    }
  });
  return forges.length === 1 ? forges[0] : forges.find(({ address }) => address.url === settings.FORGEWARD_FORGE_URL);
}

export async function examineControlPlane(
  home: string,
  settings: ServerSettings,
  targets: Target[],
): Promise<Examination> {
  const checks = await orProblem(async () => {
    const forge = servedForge(targets, settings);
    const services = await openCheckedServices(home, settings);
    const found = await Promise.all(DOCTOR_CHECKS.map((check) => orProblem(() => check(services, forge))));
    await services.db.close();
    return found.flat();
  });
  return { subject: 'The control plane', checks };
}
