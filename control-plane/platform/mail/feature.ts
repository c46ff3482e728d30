import type { Feature } from '../feature.ts';
import { mailMessages } from '../tables.ts';
import { expire } from '../database/retention.ts';
import { mailDelivery, releaseHeldMail } from './delivery.ts';

export const mailFeature: Feature = {
  name: 'Mail',
  routes: [],
  jobs: [mailDelivery],
  start: releaseHeldMail,
  retention: [
    expire(mailMessages, { by: 'finished_at', org: null, days: 30, where: { once_hash: null } }),
    expire(mailMessages, { by: 'finished_at', org: null, days: 730 }),
  ],
};
