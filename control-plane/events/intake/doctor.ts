import { Op } from 'sequelize';
import { reachesIntake } from '../../../plugin/events/intake-access.ts';
import { faultOfHook } from '../../../plugin/events/system-hook.ts';
import type { Check } from '../../../plugin/install/doctor.ts';
import { forgeEvents } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { DoctorCheck } from '../../platform/core/doctor-check.ts';
import { TEST_EVENT } from '../webhooks/deliver.ts';
import { INTAKE_GREETING, intakeUrlOf } from './address.ts';
import { hookUrlOf, ourHooks } from './registration.ts';

const REMEDY = 'run "forgeward install" again';

export const intakeCheck: DoctorCheck = async (services, forge) => {
  const url = intakeUrlOf(services.settings);
  if (!url) return [{ status: 'warning', message: `there is no intake, so webhooks get no events: ${REMEDY}` }];
  const checks = [await checkHook(services, url), await checkArrivals(services, url)];
  if (forge && !reachesIntake(forge.ini, url)) {
    checks.push({ status: 'problem', message: `the forge's [webhook] settings do not let it reach ${url}: ${REMEDY}` });
  }
  return checks;
};

async function checkHook({ forge, keyring }: Services, url: string): Promise<Check> {
  const [hook, another] = await ourHooks(forge, keyring, url);
  let fault = hook ? faultOfHook(hook) : 'is missing';
  if (hook && hook.config.url !== hookUrlOf(keyring, url)) fault = 'has an old address or key';
  if (another) fault = 'is there more than once';
  if (fault) return { status: 'problem', message: `our system webhook in the forge ${fault}: ${REMEDY}` };
  return { status: 'ok', message: `the forge has our system webhook, to ${url}` };
}

/** Only an event that has arrived shows that the running forge can reach us. */
async function checkArrivals({ db }: Services, url: string): Promise<Check> {
  const greeting = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(5000) })
    .then((response) => response.text())
    .catch(() => '');
  if (!greeting.startsWith(INTAKE_GREETING)) {
    return { status: 'warning', message: `the intake does not answer at ${url}, and the forge sends no event twice` };
  }
  const last = await db.of(forgeEvents).find({ type: { [Op.ne]: TEST_EVENT } }, { order: [['id', 'DESC']] });
  if (last) return { status: 'ok', message: `the forge's last event arrived at ${last.received_at.toISOString()}` };
  return { status: 'warning', message: 'no event has arrived lately: if a push brings none, restart the forge' };
}
