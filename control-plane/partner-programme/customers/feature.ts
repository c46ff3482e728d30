import type { Feature } from '../../platform/feature.ts';
import { claimSweep } from './claims.ts';
import { handover } from './invitation.ts';
import { encryptStoredLinks } from './mail-folder.ts';
import { invitationPages } from './pages.ts';
import { routes } from './routes.ts';

export const customersFeature: Feature = {
  name: 'Customers',
  description: 'Organisations that partners create for their deals.',
  routes,
  jobs: [claimSweep, handover],
  pages: invitationPages,
  start: encryptStoredLinks,
};
