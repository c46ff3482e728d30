import { literal } from 'sequelize';
import type { Feature } from '../../platform/feature.ts';
import { forgeEvents, webhookDeliveries } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { deliveryJob } from './deliver.ts';
import { REPOSITORY_ROUTES } from './repository-routes.ts';
import { WEBHOOK_ROUTES } from './routes.ts';

const hasNoDelivery = literal('NOT EXISTS (SELECT 1 FROM webhook_deliveries WHERE event_uuid = forge_events.uuid)');

export const webhooksFeature: Feature = {
  name: 'Webhooks',
  description: "The forge's events, signed and delivered over HTTPS with a day of retries.",
  routes: [...WEBHOOK_ROUTES, ...REPOSITORY_ROUTES],
  jobs: [deliveryJob],
  retention: [
    expire(webhookDeliveries, { by: 'ended_at', org: 'org_id', days: 30 }),
    expire(forgeEvents, { by: 'received_at', org: 'org_id', days: 7, where: hasNoDelivery }),
  ],
};
