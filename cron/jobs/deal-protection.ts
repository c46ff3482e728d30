import { expireDeals, remindPartners } from '../../control-plane/partner-programme/deals/protection.ts';
import { defineCronJob } from '../job.ts';

export const dealProtection = defineCronJob({
  name: 'deal-protection',
  summary: "Remind partners before a deal's protection ends, and expire it afterwards",
  schedule: '23 * * * *',
  run: async (services, { signal }) => ({
    reminders: await remindPartners(services, signal),
    expired: await expireDeals(services, signal),
  }),
});
