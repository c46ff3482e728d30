import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { commitOf, isAncestor } from '../../../plugin/statuses.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { refreshRepository, repositories } from '../../tenancy/index.ts';
import { scanTargets } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { Target } from './terms.ts';

export type TargetRow = RowOf<typeof scanTargets>;
export type LastingTarget = Exclude<Target, { kind: 'pull_request' }>;

export interface Applying {
  orgId: number;
  scanId: number;
  tool: string;
  target: LastingTarget;
  orderMs: number;
  isComplete: boolean;
}

/** A scan's right to write to a target. It ends when a newer scan takes the target over. */
export interface TargetClaim {
  row: TargetRow;
  /** Runs one batch in a short transaction. Gives false, having done nothing, once the claim has ended. */
  write(work: () => Promise<unknown>): Promise<boolean>;
}

export function keyHashOf(...parts: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

export function revisionOf(target: Target): string {
  return target.kind === 'image' ? target.digest : target.commit;
}

export function sourceOf(target: Target): { repoId: number; commit?: string } | undefined {
  return target.kind === 'image' ? target.source : target;
}

/** An image's findings follow its newest digest, but each digest has an inventory: old ones may still be running. */
function keyOf(scanner: TargetRow['scanner'], tool: string, target: LastingTarget): string {
  if (target.kind === 'repository') return keyHashOf(scanner, tool, target.repoId, target.ref);
  return keyHashOf(scanner, tool, target.image, scanner === 'inventory' ? target.digest : '');
}

/** Undefined for a scan that is out of order. `onTaken` runs in the same transaction, with the row as it was. */
export async function claimTarget(
  services: Services,
  scanner: TargetRow['scanner'],
  { orgId, scanId, tool, target, orderMs }: Applying,
  onTaken?: (before: TargetRow) => Promise<unknown>,
): Promise<TargetClaim | undefined> {
  const { db } = services;
  const rows = db.of(scanTargets);
  const key = { org_id: orgId, key_hash: keyOf(scanner, tool, target) };
  const place = target.kind === 'image' ? { image: target.image } : { ref: target.ref };
  const source = await sourceColumns(services, target);
  await rows.createAll([{ ...key, scanner, tool, ...place, ...source }], { ignoreDuplicates: true });

  for (;;) {
    const seen = (await rows.find(key))!;
    if (orderMs < seen.order_ms || (await isBehind(services, target, seen.revision))) return undefined;
    const taken = { ...source, revision: revisionOf(target), scan_id: scanId, order_ms: orderMs };
    const isTaken = await db.transaction(async () => {
      // Another scan may have come first while the forge was being asked.
      if ((await rows.lock({ id: seen.id }))?.scan_id !== seen.scan_id) return false;
      await rows.update({ id: seen.id }, taken);
      await onTaken?.(seen);
      return true;
    });
    if (!isTaken) continue;

    const write: TargetClaim['write'] = async (work) => {
      // SQLite answers without yielding, so requests get their turn here.
      await nextTurn();
      return db.transaction(async () => {
        if ((await rows.lock({ id: seen.id }))?.scan_id !== scanId) return false;
        await work();
        return true;
      });
    };
    return { row: { ...seen, ...taken }, write };
  }
}

async function sourceColumns(services: Services, target: Target): Promise<Partial<TargetRow>> {
  const id = sourceOf(target)?.repoId;
  if (id === undefined) return {};
  const known = (await services.db.of(repositories).find({ id })) ?? (await refreshRepository(services, id));
  return { repo_id: id, repo_name: known?.name ?? null };
}

/** A slow or repeated CI run of an old commit arrives last, so history decides. The ref's tip is never behind. */
async function isBehind(
  { directory, forge }: Services,
  target: LastingTarget,
  scanned: string | null,
): Promise<boolean> {
  if (target.kind === 'image' || scanned === null || scanned === target.commit) return false;
  const repository = await directory.repositoryById(target.repoId);
  if (!repository) return false;
  const tip = await commitOf(forge, repository, target.ref);
  if (tip === target.commit || !(await commitOf(forge, repository, target.commit))) return false;
  if (tip === scanned) return true;
  return (
    (await commitOf(forge, repository, scanned)) !== undefined && isAncestor(forge, repository, target.commit, scanned)
  );
}
