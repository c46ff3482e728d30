import { sendStatements } from '../../control-plane/partner-programme/statements/build.ts';
import { defineCronJob } from '../job.ts';

export const statements = defineCronJob({
  name: 'statements',
  summary: 'Send partners their margin statement for each month that has ended',
  schedule: '0 6 1 * *',
  run: async (services, { signal }) => ({ statements: await sendStatements(services, signal) }),
});
