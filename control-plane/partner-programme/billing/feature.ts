import type { Feature } from '../../platform/feature.ts';
import { billingPages } from './pages.ts';
import { routes } from './routes.ts';

export const billingFeature: Feature = {
  name: 'Billing',
  description: 'Trials, invoice details, and the invoices that margin is paid on.',
  routes,
  pages: billingPages,
};
