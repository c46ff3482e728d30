// Git skips a hook that is gone or cannot be run, without a word. With the dispatcher, branch protection goes too.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { siteAdministrators } from '../../plugin/accounts.ts';
import { errorCode } from '../../plugin/host/files.ts';
import type { Check } from '../../plugin/install/doctor.ts';
import { recordedScripts } from '../../plugin/install/targets.ts';
import { MINUTE_MS } from '../core/clock.ts';
import type { Interceptor } from '../listener/interceptor.ts';
import { textAnswer } from '../listener/plain-pages.ts';
import type { Target } from '../listener/target.ts';
import { queueMail } from '../mail/service.ts';
import { perServices, type Services } from '../services.ts';

const REFUSAL =
  'Forgeward takes no pushes, because its hook has been switched off. Ask the operator to run: forgeward doctor\n';
const WRITES = [
  /^[^/]+\/[^/]+\/(git-receive-pack|_(edit|new|upload|delete|diffpatch|cherrypick)\/.*|wiki(\/.*)?)$/,
  /^api\/v1\/repos\/[^/]+\/[^/]+\/(contents(\/.*)?|diffpatch|wiki\/.*)$/,
  /^(api\/v1\/repos\/)?[^/]+\/[^/]+\/pulls\/\d+\/(merge|update)$/,
];

interface Sight {
  /** The first script that git would skip. */
  skipped?: string;
  /** The first that this user cannot look at. */
  hidden?: string;
}

function isRunnable(path: string, forgeData: string): boolean | undefined {
  try {
    return (statSync(path).mode & 0o100) !== 0;
  } catch (error) {
    // Another container, or a unit's protection, may hide all of the forge's data.
    return errorCode(error) !== 'EACCES' && existsSync(forgeData) ? false : undefined;
  }
}

export function lookAtScripts(home: string): Sight {
  const seen = recordedScripts(home).map((path) => {
    const forgeData = dirname(dirname(dirname(path)));
    return { path, isRunnable: isRunnable(dirname(path), forgeData) && isRunnable(path, forgeData) };
  });
  const first = (state: boolean | undefined): string | undefined => seen.find((one) => one.isRunnable === state)?.path;
  return { skipped: first(false), hidden: first(undefined) };
}

/** By it the forge's host tells the other replicas. */
const noticeOf = ({ sharedDir }: Services): string => join(sharedDir, 'hook-skipped.tmp');

export function isHookSkipped(services: Services): boolean {
  if (recordedScripts(services.home).length > 0) return lookAtScripts(services.home).skipped !== undefined;
  return (statSync(noticeOf(services), { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - MINUTE_MS;
}

const outageOf = perServices((): { since?: number; isMailed?: boolean } => ({}));

export async function watchAttachment(services: Services): Promise<void> {
  const { home, log, forge, rootUrl } = services;
  const { skipped } = lookAtScripts(home);
  const outage = outageOf(services);
  if (!skipped) {
    if (outage.since === undefined) return;
    Object.assign(outage, { since: undefined, isMailed: false });
    log.info('git runs the hook again');
    return rmSync(noticeOf(services), { force: true });
  }
  const text = `${skipped} is missing or not executable, so git skips the scan for secrets and may skip branch protection. The site root refuses pushes, but those over SSH go unchecked. Run "forgeward install".`;
  if (outage.since === undefined) log.error(text);
  outage.since ??= Date.now();
  writeFileSync(noticeOf(services), '');
  if (outage.isMailed) return;
  for (const to of await siteAdministrators(forge)) {
    const once = `hook-skipped ${outage.since} ${to}`;
    await queueMail(services, { to, subject: `Push protection is off at ${rootUrl}`, text, once });
  }
  outage.isMailed = true;
}

const isWrite = ({ segments }: Target): boolean => WRITES.some((pattern) => pattern.test(segments.join('/')));
const asksToPush = ({ segments, query }: Target): boolean =>
  segments.at(-1) === 'refs' && new URLSearchParams(query).getAll('service').includes('git-receive-pack');

export function pushGuard(services: Services): Interceptor {
  return {
    claims: (target) => (isWrite(target) || asksToPush(target)) && isHookSkipped(services),
    async handle(exchange) {
      const { target, request } = exchange;
      if (request.method === 'GET' && !asksToPush(target)) return exchange.forward();
      request.resume();
      return textAnswer(503, REFUSAL);
    },
  };
}

export function attachmentCheck({ home }: Services): Check[] {
  const { hidden } = lookAtScripts(home);
  const message = `the server cannot see ${hidden}, and would not notice its loss: let the forge's group enter its folders`;
  return hidden ? [{ status: 'warning', message }] : [];
}
