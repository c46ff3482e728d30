import type { z } from 'zod';
import { orgs, recordAudit } from '../tenancy/index.ts';
import { notFound, Problem } from '../platform/http/problems.ts';
import { isoOrNull } from '../platform/http/schemas.ts';
import { enqueue } from '../platform/jobs/queue.ts';
import { dataExports } from './tables.ts';
import type { Org } from '../platform/http/route.ts';
import { API_PATH, type Services } from '../platform/services.ts';
import type { Principal } from '../platform/http/principal.ts';
import { exportJob, UNFINISHED } from './job.ts';
import type { exportInput, exportSchema } from './schemas.ts';
import { type Export, removeFolder, statusOf } from './storage.ts';

/** For each organisation, so that none can fill the disk by asking again and again. */
const MAX_KEPT_ARCHIVES = 10;

export function startExport(
  services: Services,
  { actor, user }: Principal,
  org_id: number,
  { kind, package_types }: z.output<typeof exportInput>,
): Promise<Export> {
  const { db, clock } = services;
  const rows = db.of(dataExports);
  return db.transaction(async () => {
    await db.of(orgs).lock({ id: org_id });
    const running = await rows.find({ org_id, status: UNFINISHED });
    if (running) {
      const members = { export_id: running.id };
      throw new Problem('conflict', `Export ${running.id} has not finished. One runs at a time.`, { members });
    }
    const ready = await rows.findAll({ org_id, status: 'ready' });
    if (ready.filter((row) => statusOf(services, row) === 'ready').length >= MAX_KEPT_ARCHIVES) {
      throw new Problem('conflict', `${MAX_KEPT_ARCHIVES} archives are kept already. Delete one, or let it expire.`);
    }
    const starter = { created_by: actor, user_id: user?.id, created_at: clock.now() };
    const row = await rows.create({ org_id, kind, package_types, status: 'queued', ...starter });
    await enqueue(services, exportJob, { orgId: org_id, exportId: row.id });
    const fields = { export_id: row.id, kind, package_types };
    await recordAudit(services, { orgId: org_id, actor, action: 'export.started', fields });
    return row;
  });
}

export async function findExport({ db }: Services, org_id: number, id: number): Promise<Export> {
  const row = await db.of(dataExports).find({ id, org_id });
  if (!row) throw notFound('export');
  return row;
}

export async function deleteExport(services: Services, actor: string, org_id: number, id: number): Promise<void> {
  const { db } = services;
  const { folder } = await db.transaction(async () => {
    const org = await db.of(orgs).lock({ id: org_id });
    const row = await findExport(services, org_id, id);
    if (UNFINISHED.includes(row.status)) throw new Problem('conflict', 'The export has not finished.');
    if (org?.legal_hold) throw new Problem('conflict', 'The organisation is under legal hold.');
    await db.of(dataExports).delete({ id, org_id });
    await recordAudit(services, { orgId: org_id, actor, action: 'export.deleted', fields: { export_id: id } });
    return row;
  });
  if (folder) await removeFolder(services, folder);
}

export function presentExport(services: Services, org: Org, row: Export): z.input<typeof exportSchema> {
  const { id, kind, package_types, progress, error, missing, file_name, size, sha256, keyid, created_by } = row;
  const status = statusOf(services, row);
  return {
    ...{ id, kind, package_types, status, progress, error, missing, file_name, size, sha256, keyid, created_by },
    download_url: status === 'ready' ? `${services.rootUrl}${API_PATH}/orgs/${org.slug}/exports/${id}/download` : null,
    created_at: row.created_at.toISOString(),
    finished_at: isoOrNull(row.finished_at),
    expires_at: isoOrNull(row.expires_at),
  };
}
