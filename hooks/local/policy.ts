import { accessSync, constants } from 'node:fs';
import { BUILT_PACK_FOLDER } from '../../signatures/index.ts';
import type { CompiledRule } from '../../signatures/pack.ts';
import { readPin } from '../../signatures/pack-files.ts';
import { hookPaths } from '../home.ts';
import { EMPTY_OPERATOR_POLICY, type OperatorPolicy } from '../policy/formats.ts';
import { readFingerprintKey, readOperatorPolicy, sealedOperatorRules } from '../policy/read.ts';
import { openRuleSet, type RuleSet } from '../policy/rules.ts';
import type { Remark } from './source.ts';

export interface LocalPolicy {
  rules: RuleSet;
  ownRules: CompiledRule[];
  operator: OperatorPolicy;
  fingerprintKey: Buffer | undefined;
  skipped: Remark[];
}

/** As much of the operator's policy as this user may read. A damaged file is an error, as it is to the hook. */
export function localPolicy(home: string): LocalPolicy {
  const paths = hookPaths(home);
  let isDenied = false;
  function ifReadable<Content>(path: string, read: (path: string) => Content): Content | undefined {
    try {
      accessSync(path, constants.R_OK);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      isDenied ||= code === 'EACCES' || code === 'EPERM';
      if (['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'].includes(code ?? '')) return undefined;
    }
    try {
      return read(path);
    } catch (cause) {
      throw new Error(`${(cause as Error).message}, in ${paths.policy}`, { cause });
    }
  }

  const own = ifReadable(paths.operatorRules, () => sealedOperatorRules(home));
  return {
    rules: openRuleSet(BUILT_PACK_FOLDER, readPin(BUILT_PACK_FOLDER), own),
    ownRules: own?.pack.rules ?? [],
    operator: ifReadable(paths.operatorPolicy, readOperatorPolicy) ?? EMPTY_OPERATOR_POLICY,
    fingerprintKey: ifReadable(paths.fingerprintKey, readFingerprintKey),
    skipped: isDenied
      ? [{ path: paths.policy, message: "this user may not read the operator's rules, overrides and key" }]
      : [],
  };
}
