import { recordAudit, SYSTEM_ACTOR } from '../tenancy/index.ts';
import { DAY_MS, later } from '../platform/core/clock.ts';
import { defineJobKind } from '../platform/jobs/kind.ts';
import { LeaseLost } from '../platform/jobs/lease.ts';
import { dataExports, type ExportProgress } from './tables.ts';
import type { Services } from '../platform/services.ts';
import { buildArchive } from './build.ts';
import { type Export, newFolder, removeDeadArchives, removeFolder } from './storage.ts';
import { reasonOf } from './work.ts';

interface Payload {
  orgId: number;
  exportId: number;
}

export const UNFINISHED: Export['status'][] = ['queued', 'running'];

const unfinished = ({ orgId, exportId }: Payload) => ({ id: exportId, org_id: orgId, status: UNFINISHED });

export const exportJob = defineJobKind<Payload>({
  name: 'export',
  concurrency: 2,
  // For processes that die. An error ends the export at once, since its owner is waiting to hear.
  maxAttempts: 3,

  async run(payload, services, job) {
    const rows = services.db.of(dataExports);
    const row = await rows.find(unfinished(payload));
    if (!row) return;
    const update = (values: Partial<Export>): Promise<number> =>
      job.transaction(() => rows.update(unfinished(payload), values));
    await update({ status: 'running', progress: null });

    let folder: string | undefined;
    let outcome: Partial<Export>;
    try {
      folder = await newFolder(services, row.id);
      const onProgress = (progress: ExportProgress): Promise<number> => update({ progress });
      const built = await buildArchive(services, row, { folder, signal: job.signal, onProgress });
      outcome = { status: 'ready', folder, progress: null, ...built };
    } catch (err) {
      // First, since recording the failure may need the room.
      if (folder) await removeFolder(services, folder);
      if (job.signal.aborted || err instanceof LeaseLost) throw err;
      services.log.warn({ err: (err as Error).cause ?? err, export: row.id }, 'an export failed');
      outcome = { status: 'failed', error: reasonOf(err) };
    }
    await job.transaction(() => finish(services, payload, outcome));
  },

  async onFailure(payload, services) {
    await finish(services, payload, { status: 'failed', error: 'the server broke off each time that it tried' });
    services.db.afterCommit(() =>
      removeDeadArchives(services).catch((err: unknown) => services.log.warn({ err }, 'could not remove an archive')),
    );
  },
});

async function finish(services: Services, payload: Payload, outcome: Partial<Export>): Promise<void> {
  const { db, clock, settings } = services;
  const { status, error, file_name, size, sha256, missing } = outcome;
  const finished_at = clock.now();
  const expires_at = status === 'ready' ? later(finished_at, settings.FORGEWARD_EXPORT_DAYS * DAY_MS) : null;
  if (!(await db.of(dataExports).update(unfinished(payload), { ...outcome, finished_at, expires_at }))) return;
  await recordAudit(services, {
    orgId: payload.orgId,
    actor: SYSTEM_ACTOR,
    action: status === 'ready' ? 'export.completed' : 'export.failed',
    fields: { export_id: payload.exportId, file_name, size, sha256, missing: missing?.length, error },
  });
}
