import { resolveCleared } from '../../control-plane/code-security/findings/auto-resolve.ts';
import { defineCronJob } from '../job.ts';

export const autoResolve = defineCronJob({
  name: 'auto-resolve',
  summary: 'Dismiss findings that a later scan no longer reports',
  schedule: '7 * * * *',
  run: (services, { signal }) => resolveCleared(services, signal),
});
