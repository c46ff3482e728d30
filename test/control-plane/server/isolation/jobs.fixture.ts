import { retention } from '../../../../cron/jobs/retention.ts';
import { registerJobs } from '../../../../cron/runner.ts';

export default {
  'POST /operator/jobs/{name}/run': async ({ site }) => {
    await registerJobs(site.services, [retention]);
    return { params: { name: retention.name } };
  },
};
