import { hookPaths } from '../../../hooks/home.ts';
import { parseLauncher } from '../../../hooks/install/launcher.ts';
import { readFingerprintKey, readOperatorPolicy, readOperatorRules } from '../../../hooks/policy/read.ts';
import { readIfPresent } from '../../../plugin/host/files.ts';
import { ENGINE_NAMES, findEngine } from '../../code-security/index.ts';
import { intakeUrlOf } from '../../events/index.ts';
import type { Services } from '../../platform/services.ts';

export type Traits = Record<string, string>;

/** Undefined is "does not apply to this replica", and differs from nothing. */
type Readers = Record<string, () => unknown>;

function siteReaders(services: Services): Readers {
  const { settings, rootUrl } = services;
  return {
    FORGEWARD_ROOT_URL: () => rootUrl,
    // Each host may reach the same server by an address of its own.
    FORGEWARD_VALKEY_URL: () => Boolean(settings.FORGEWARD_VALKEY_URL),
    FORGEWARD_SMTP_URL: () => Boolean(settings.FORGEWARD_SMTP_URL),
    FORGEWARD_READS_PER_MINUTE: () => settings.FORGEWARD_READS_PER_MINUTE,
    FORGEWARD_WRITES_PER_MINUTE: () => settings.FORGEWARD_WRITES_PER_MINUTE,
    FORGEWARD_OUTBOUND_ALLOW: () => settings.FORGEWARD_OUTBOUND_ALLOW.toSorted(),
    FORGEWARD_OPERATOR_RETENTION_DAYS: () => settings.FORGEWARD_OPERATOR_RETENTION_DAYS,
    FORGEWARD_CLAMD: () => Boolean(settings.FORGEWARD_CLAMD),
    "the intake's address": () => intakeUrlOf(settings),
    'the installed engines': () => ENGINE_NAMES.map((name) => findEngine(services, name)?.version),
  };
}

function hookReaders({ home, clock }: Services): Readers {
  const paths = hookPaths(home);
  const config = parseLauncher(readIfPresent(paths.launcher) ?? '')?.config;
  if (!config) return {};
  return {
    "the hook's signature pack": () => config.pin.sha256,
    FORGEWARD_FAILURE_MODE: () => config.failureMode,
    'the fingerprint key': () => readFingerprintKey(paths.fingerprintKey).toString('hex'),
    "the operator's rules": () => {
      const rules = readOperatorRules(paths.operatorRules);
      return [rules?.sha256, rules?.actions];
    },
    // The same command, run on each host, gives each override an id and times of its own.
    "the operator's overrides": () =>
      readOperatorPolicy(paths.operatorPolicy)
        .overrides.filter(({ expires_at }) => new Date(expires_at) > clock.now())
        .map(({ id: _id, reason: _reason, created_at: _from, expires_at: _to, ...what }) => JSON.stringify(what))
        .sort(),
  };
}

function orDamaged(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return 'damaged';
  }
}

/** What would make a request's outcome depend on the replica that it reaches. Keyed hashes, since one is of a key. */
export function traitsOf(services: Services): Traits {
  const traits: Traits = {};
  for (const [name, read] of Object.entries({ ...siteReaders(services), ...hookReaders(services) })) {
    const value = orDamaged(read);
    if (value !== undefined) traits[name] = services.keyring.mac('replica trait', JSON.stringify(value)).slice(-16);
  }
  return traits;
}

export function differingTraits(ours: Traits, theirs: Traits): string[] {
  return Object.keys(ours).filter((name) => name in theirs && ours[name] !== theirs[name]);
}
