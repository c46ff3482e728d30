import { randomBytes } from 'node:crypto';
import { mkdirSync, rmdirSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hookPaths } from '../home.ts';
import type { OperatorOverride, OperatorScope, OverrideSubject } from './formats.ts';
import { readOperatorPolicy } from './read.ts';
import { replaceFile } from '../files.ts';

const ABANDONED_LOCK_MS = 10_000;

export function listOperatorOverrides(home: string): OperatorOverride[] {
  return readOperatorPolicy(hookPaths(home).operatorPolicy).overrides;
}

export async function addOperatorOverride(
  home: string,
  request: { subject: OverrideSubject; scope: OperatorScope; marks?: string[]; reason: string; expiresAt: Date },
): Promise<OperatorOverride> {
  const override: OperatorOverride = {
    id: `op_${randomBytes(6).toString('hex')}`,
    ...request.subject,
    scope: request.scope,
    marks: request.marks,
    reason: request.reason,
    created_at: new Date().toISOString(),
    expires_at: request.expiresAt.toISOString(),
  };
  await update(home, (overrides) => [...overrides, override]);
  return override;
}

export async function removeOperatorOverride(home: string, id: string): Promise<void> {
  if (!listOperatorOverrides(home).some((override) => override.id === id)) {
    throw new Error(`there is no override ${id}: see forgeward override list`);
  }
  await update(home, (overrides) => overrides.filter((override) => override.id !== id));
}

/** Binds those that still go by name. True if there were any. */
export function bindOperatorOverrides(home: string, marksOf: (scope: OperatorScope) => string[] | undefined): boolean {
  const overrides = listOperatorOverrides(home);
  const bound = overrides.map((override) => ({ ...override, marks: override.marks ?? marksOf(override.scope) }));
  if (JSON.stringify(bound) === JSON.stringify(overrides)) return false;
  write(home, bound);
  return true;
}

function write(home: string, overrides: OperatorOverride[]): void {
  replaceFile(hookPaths(home).operatorPolicy, `${JSON.stringify({ version: 1, overrides }, null, 2)}\n`);
}

/** Under a lock, so that two commands at once lose neither change. */
async function update(home: string, change: (overrides: OperatorOverride[]) => OperatorOverride[]): Promise<void> {
  const lock = `${hookPaths(home).operatorPolicy}.lock`;
  while (!tryLock(lock)) await sleep(20);
  try {
    write(home, change(listOperatorOverrides(home)));
  } finally {
    rmdirSync(lock);
  }
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const takenAtMs = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - takenAtMs > ABANDONED_LOCK_MS) rmdirSync(lock);
    return false;
  }
}
