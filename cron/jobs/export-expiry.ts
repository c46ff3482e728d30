import { removeDeadArchives } from '../../control-plane/exports/storage.ts';
import { defineCronJob } from '../job.ts';

export const exportExpiry = defineCronJob({
  name: 'export-expiry',
  summary: 'Delete the archives of exports that have expired',
  schedule: '23 * * * *',
  run: (services) => removeDeadArchives(services),
});
