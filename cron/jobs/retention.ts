import { FEATURES } from '../../control-plane/server/features.ts';
import { applyRetention } from '../../control-plane/tenancy/retention/service.ts';
import { defineCronJob } from '../job.ts';

const RULES = FEATURES.flatMap(({ retention = [] }) => retention);

export const retention = defineCronJob({
  name: 'retention',
  summary: 'Delete records past their retention period, except under legal hold',
  schedule: '17 3 * * *',
  run: (services, { signal }) => applyRetention(services, RULES, signal),
});
