import { announceExpiringTokens } from '../../control-plane/identity/tokens/expiry-notice.ts';
import { defineCronJob } from '../job.ts';

export const tokenExpiry = defineCronJob({
  name: 'token-expiry',
  summary: 'Tell owners of org tokens that expire within seven days',
  schedule: '41 * * * *',
  run: (services, { signal }) => announceExpiringTokens(services, signal),
});
