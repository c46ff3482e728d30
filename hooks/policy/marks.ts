// Names change hands, and the hook is told no owner's id. So an operator's override goes by a random mark in the folder
// of its repository or owner, which the forge moves on a rename and removes on a deletion.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '../push.ts';
import type { OperatorOverride, OperatorPolicy } from './formats.ts';

export const MARK_FILE = '.forgeward-id';

export function markIn(folder: string): string | undefined {
  try {
    return /^[\da-f]{32}$/.exec(readFileSync(join(folder, MARK_FILE), 'utf8'))?.[0];
  } catch {
    return undefined;
  }
}

/** Leaves out the overrides that are bound elsewhere, and frees the others from the names they were made under. */
export function withMarksResolved(policy: OperatorPolicy, { path, wiki }: Repository): OperatorPolicy {
  const resolve = (override: OperatorOverride): OperatorOverride[] => {
    const { scope, marks } = override;
    if (!marks) return [override];
    const folder = scope.owner && !scope.repo ? dirname(path) : wiki ? path.replace(/\.wiki\.git$/, '.git') : path;
    return marks.includes(markIn(folder) ?? '') ? [{ ...override, scope: { path: scope.path } }] : [];
  };
  return { ...policy, overrides: policy.overrides.flatMap(resolve) };
}
