import type { DoctorCheck } from '../../platform/core/doctor-check.ts';
import type { Check } from '../../../plugin/install/doctor.ts';
import { isLoopback, localUrlOf } from '../../../plugin/install/forge-address.ts';
import { accessSpoolCheck } from '../../registry/index.ts';
import { examineAffectedFunctions, examineEngines } from '../../code-security/index.ts';
import { intakeCheck } from '../../events/index.ts';
import { HEALTH_PATH, replicasCheck, requireUsableAddresses } from '../../server/index.ts';
import { mailCheck } from '../../platform/mail/setup.ts';
import { attachmentCheck } from '../../push-protection/index.ts';
import { unlistedSignInHeaders } from './attach.ts';
import { nameOfDatabase } from './database.ts';
import { faultOfToken } from './forge-token.ts';

const ok = (message: string): Check => ({ status: 'ok', message });
const warning = (message: string): Check => ({ status: 'warning', message });
const problem = (message: string): Check => ({ status: 'problem', message });

const originOf = (url: string): string => (URL.canParse(url) ? new URL(url).origin : url);

async function isForgeward(url: string): Promise<boolean> {
  try {
    const response = await fetch(url + HEALTH_PATH, { redirect: 'manual', signal: AbortSignal.timeout(5000) });
    return ((await response.json()) as { service?: string }).service === 'forgeward';
  } catch {
    return false;
  }
}

const database: DoctorCheck = ({ home, settings }) => [ok(`the database at ${nameOfDatabase(home, settings)} answers`)];

const serviceAccount: DoctorCheck = async ({ forge }) => {
  const fault = await faultOfToken(forge);
  if (fault) return [problem(`${fault}: run "forgeward install" again`)];
  return [ok(`the forge at ${forge.rootUrl} takes our site administrator's token`)];
};

const siteRoot: DoctorCheck = async ({ settings, rootUrl }) => {
  requireUsableAddresses(settings, rootUrl);
  const local = localUrlOf(settings.FORGEWARD_LISTEN);
  // Not a problem: the hook protects pushes without it.
  if (!(await isForgeward(local))) return [warning(`"forgeward serve" is not running at ${local}`)];
  if (await isForgeward(rootUrl)) return [ok(`${rootUrl} is served by Forgeward`)];
  return [warning(`${rootUrl} does not lead to Forgeward from this host: lead the proxy in front to ${local}`)];
};

const waysAround: DoctorCheck = ({ rootUrl, settings }, forge) => {
  const host = forge?.address.listen.host ?? new URL(settings.FORGEWARD_FORGE_URL!).hostname;
  const checks = isLoopback(host)
    ? []
    : [
        warning(
          `the forge listens on ${host}, so it can be reached around Forgeward unless a firewall prevents that: set [server] HTTP_ADDR = 127.0.0.1`,
        ),
      ];
  if (forge && originOf(forge.address.rootUrl) !== originOf(rootUrl)) {
    checks.push(
      warning(`the forge's ROOT_URL sends clients around Forgeward, to ${forge.address.rootUrl} and not to ${rootUrl}`),
    );
  }
  return checks;
};

const forgeSettings: DoctorCheck = ({ rootUrl, settings }, forge) => {
  if (!forge) return [];
  const checks = unlistedSignInHeaders(settings, forge.address).map((name) =>
    problem(`any client could sign in to the forge with the header ${name}: add it to FORGEWARD_SIGN_IN_HEADERS`),
  );
  const ours = [rootUrl, localUrlOf(settings.FORGEWARD_LISTEN)].map(originOf);
  if (ours.includes(originOf(forge.address.localRootUrl ?? ''))) {
    checks.push(
      problem("the forge's LOCAL_ROOT_URL leads to Forgeward, which refuses its internal API, so every push fails"),
    );
  }
  return checks;
};

const secrets: DoctorCheck = (_services, forge) => forge?.exposures.map(warning) ?? [];

/** What `forgeward doctor` asks of a control plane. A feature adds its own check here. */
export const DOCTOR_CHECKS: DoctorCheck[] = [
  database,
  serviceAccount,
  siteRoot,
  waysAround,
  forgeSettings,
  secrets,
  attachmentCheck,
  intakeCheck,
  mailCheck,
  accessSpoolCheck,
  replicasCheck,
  examineAffectedFunctions,
  examineEngines,
];
