import { join } from 'node:path';
import type { HookSettings } from '../../hooks/config.ts';
import { hookPaths } from '../../hooks/home.ts';
import { inspectHook } from '../../hooks/install/inspect.ts';
import { messageOf, readIfPresent } from '../host/files.ts';
import { pushCanary } from './canary.ts';
import { HOOKS_PATH, isDispatcherSetting, type Method, presentMethods } from './methods.ts';
import { openSite, type Site, type Target } from './site.ts';
import { wiringFaults } from './wiring.ts';

export interface Check {
  status: 'ok' | 'warning' | 'problem';
  message: string;
}

export interface Examination {
  subject: string;
  checks: Check[];
}

/** The problems and warnings; and what is well, when there is no problem. */
function checksOf(whenWell: string, problems: string[], warnings: string[] = []): Check[] {
  const as = (status: Check['status'], messages: string[]) => messages.map((message) => ({ status, message }));
  return [...as('ok', problems.length === 0 ? [whenWell] : []), ...as('problem', problems), ...as('warning', warnings)];
}

export function examineHook(home: string, settings: HookSettings): Examination {
  const { engine, packVersion, problems, warnings } = inspectHook(home, settings);
  const checks = checksOf(`signature pack ${packVersion}, ${engine} engine`, problems, warnings);
  return { subject: `The hook in ${home}`, checks };
}

/** A repository's own configuration outranks the forge's, and the canary does not pass through it. */
function repositoriesThatOptOut(site: Site, method: Method): string[] {
  return site.repositories().flatMap((repository) => {
    const file = join(repository, 'config');
    if (!/hook/i.test(readIfPresent(file) ?? '')) return [];
    const setting = (...args: string[]) => site.git.try(['config', '--file', file, ...args]).stdout;
    if (method.name === 'config-hook') {
      const overridden = setting('--name-only', '--get-regexp', '^hook\\.(forgeward\\.|pre-receive\\.enabled)');
      return overridden ? [`${file} overrides the hook with ${overridden.replaceAll('\n', ', ')}`] : [];
    }
    const hooksPath = setting(HOOKS_PATH);
    return hooksPath && !isDispatcherSetting(hooksPath) ? [`${file} sets ${HOOKS_PATH}, so it is not protected`] : [];
  });
}

function examineSite(home: string, site: Site): Check[] {
  const methods = presentMethods(site);
  const checks = methods.flatMap((method) => {
    const obstacle = method.obstacle(site);
    const faults = obstacle
      ? [`the ${method.name} method no longer works: ${obstacle}`]
      : wiringFaults(site, method.wiring(site, hookPaths(home).launcher));
    if (site.target.kind === 'forge') faults.push(...repositoriesThatOptOut(site, method));
    return checksOf(`attached by the ${method.name} method, with git ${site.git.version()}`, faults);
  });
  if (methods.length === 0) checks.push({ status: 'problem', message: 'the hook is not installed here' });
  const { problems, warnings } = pushCanary(site);
  return [...checks, ...checksOf('a canary push with a credential was rejected', problems, warnings)];
}

export function examineTarget(home: string, target: Target): Examination {
  const subject = `The ${target.kind} at ${target.path}`;
  try {
    return { subject, checks: examineSite(home, openSite(target)) };
  } catch (error) {
    return { subject, checks: [{ status: 'problem', message: messageOf(error) }] };
  }
}
