import { join } from 'node:path';

/** Where the hook's files live in a Forgeward home directory. The forge's user can reach these and no others. */
export interface HookPaths {
  /** The program that git runs. */
  launcher: string;
  /** One folder per deployed build, so that an upgrade never changes the files under a running push. */
  releases: string;
  /** What was built for this machine, when the package is read-only. */
  builds: string;
  policy: string;
  /** Written by the control plane. */
  snapshot: string;
  /** Written by the operator's commands. */
  operatorPolicy: string;
  operatorRules: string;
  fingerprintKey: string;
  spool: string;
  /** Written by the hook, for the gate. */
  permit: string;
}

export function hookPaths(home: string): HookPaths {
  const policy = join(home, 'policy');
  return {
    launcher: join(home, 'hook', 'pre-receive'),
    releases: join(home, 'hook', 'releases'),
    builds: join(home, 'hook', 'builds'),
    policy,
    snapshot: join(policy, 'snapshot.json'),
    operatorPolicy: join(policy, 'operator.json'),
    operatorRules: join(policy, 'rules.json'),
    fingerprintKey: join(policy, 'fingerprint.key'),
    spool: join(home, 'spool'),
    permit: join(home, 'spool', 'permit'),
  };
}
