import { chmodSync, existsSync, lchownSync, lstatSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { HookSettings } from '../../hooks/config.ts';
import { deployHook } from '../../hooks/install/deploy.ts';
import { hookPaths } from '../../hooks/home.ts';
import { buildForMachine } from '../../hooks/build/for-machine.ts';
import { bindOperatorOverrides } from '../../hooks/policy/operator-overrides.ts';
import { barrierTo, nameOf, replaceablePart } from '../host/accounts.ts';
import { namesIn } from '../host/files.ts';
import type { OperatorScope } from '../../hooks/policy/formats.ts';
import { marksOf, nameOfScope } from './binding.ts';
import { pushCanary } from './canary.ts';
import { discardUnlessRoots, serverAccount } from './home-owner.ts';
import { chooseMethod, presentMethods } from './methods.ts';
import { openSite, type Site, type Target } from './site.ts';
import { forgetTarget, recordedTargets, recordTarget } from './targets.ts';
import { unlinkConsole } from './top-bar.ts';
import { connect, disconnect } from './wiring.ts';

export interface InstallRequest {
  home: string;
  settings: HookSettings;
  target: Target;
  method?: string;
  /** False for a forge that is thrown away, whose dispatcher is then not locked. */
  isLasting?: boolean;
}

export interface Installed {
  method: string;
  engine: string;
  changes: string[];
  warnings: string[];
}

const PORTABLE_ENGINE = 'the hook has the portable engine, which finds the same but is slower';
const FOR_VECTORSCAN = 'With a C++ compiler and Vectorscan (Debian: g++, libvectorscan-dev), install again';

/** Lets other users pass through a home that `mktemp`, say, made private. One that is in use keeps its mode. */
export function openIfEmpty(home: string): void {
  if (existsSync(home) && namesIn(home).length === 0) chmodSync(home, statSync(home).mode | 0o011);
}

function requireUsableHome({ account, target }: Site, home: string): void {
  if (!account) return;
  openIfEmpty(home);
  const barrier = barrierTo(home, account);
  if (barrier) {
    throw new Error(`${nameOf(account)} must run the hook but cannot enter ${barrier}: choose another --home`);
  }
  // The policy is open to one group, and taking it from the current one would fail that group's pushes.
  const group = statSync(hookPaths(home).policy, { throwIfNoEntry: false })?.gid;
  const other = recordedTargets(home).find(({ path }) => path !== target.path);
  if (other && group && group !== account.gid) {
    throw new Error(`${home} serves ${other.path}, which belongs to another group: choose another --home`);
  }
}

/** Root writes and runs the hook, so no other user may have had a hand in it. */
function guardHome({ account }: Site, home: string): void {
  const { launcher, permits, policy, spool } = hookPaths(home);
  // An empty home that was made for the forge's user does not make that user the server's.
  if (account && serverAccount(home)?.uid === account.uid && !existsSync(policy)) lchownSync(spool, 0, -1);
  const server = serverAccount(home);
  const needed =
    server && server.uid !== account?.uid ? [dirname(home), process.execPath, fileURLToPath(import.meta.url)] : [];
  const [part] = needed.flatMap((path) => replaceablePart(path, server!) ?? []);
  if (part)
    throw new Error(`${nameOf(server)} runs the server and could become root by changing ${part}: give that to root`);
  discardUnlessRoots(dirname(launcher));
  if (lstatSync(permits, { throwIfNoEntry: false })?.uid) discardUnlessRoots(permits);
}

/** Protects the target, or throws and leaves it as it was. */
export function install({ home, settings, target, method: methodName, isLasting }: InstallRequest): Installed {
  const site = openSite(target);
  const method = chooseMethod(site, methodName);
  const previous = presentMethods(site);
  const { launcher } = hookPaths(home);
  requireUsableHome(site, home);

  guardHome(site, home);

  const withoutVectorscan = buildForMachine(home);
  const { changed, engine } = deployHook({ home, settings, forgeUser: site.account });
  const changes = changed ? [`Copied the hook to ${launcher}`] : [];

  // A hook that cannot run would reject every push, so a new one is tried by itself first.
  const [unusable] = previous.length === 0 ? pushCanary(site, launcher).problems : [];
  if (unusable)
    throw new Error(`nothing was installed: the hook does not work for ${nameOf(site.account)}: ${unusable}`);

  const wiring = method.wiring(site, launcher);
  try {
    changes.push(...connect(site, home, wiring, isLasting));
    // The old method goes only now, so that no push slips through between the two.
    for (const old of previous.filter((other) => other !== method)) {
      changes.push(...disconnect(site, home, old.wiring(site, launcher)));
    }
    const { problems, warnings } = pushCanary(site);
    if (problems[0]) throw new Error(`${target.path} could not be protected: ${problems[0]}`);
    const gitConfig = { path: site.gitConfigFile, values: Object.values(wiring.settings) };
    const watched = target.kind === 'forge' && { scripts: Object.keys(wiring.scripts), gitConfig };
    recordTarget(home, { ...site.target, ...watched });
    const bind = (scope: OperatorScope): string[] | undefined => {
      const marks = marksOf(home, scope);
      if (marks?.length === 0)
        warnings.push(`an override for ${nameOfScope(scope)} has ended, as there is no such repository`);
      return marks;
    };
    if (bindOperatorOverrides(home, bind)) {
      changes.push("Bound the operator's overrides to the repositories and owners that now have their names");
    }
    if (withoutVectorscan) warnings.push(`${PORTABLE_ENGINE}: ${withoutVectorscan}. ${FOR_VECTORSCAN}`);
    return { method: method.name, engine, changes, warnings };
  } catch (error) {
    if (!previous.includes(method)) {
      for (const old of previous) connect(site, home, old.wiring(site, launcher));
      disconnect(site, home, wiring);
    }
    throw error;
  }
}

/** Takes the hook out of the target and lists what that changed. Overrides, the key and events stay in the home. */
export function uninstall(home: string, target: Target): string[] {
  if (!existsSync(target.path) && recordedTargets(home).some(({ path }) => path === target.path)) {
    forgetTarget(home, target);
    return [`Forgot ${target.path}, which no longer exists`];
  }
  const site = openSite(target);
  const { launcher } = hookPaths(home);
  const changes = presentMethods(site).flatMap((method) => disconnect(site, home, method.wiring(site, launcher)));
  if (target.kind === 'forge') changes.push(...unlinkConsole(site));
  forgetTarget(home, target);
  return changes;
}
