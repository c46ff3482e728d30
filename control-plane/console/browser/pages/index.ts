import type { PageEntry } from '../shell/page-entry.ts';
import { OAuthClients, OrgTokens, PersonalTokens } from './tokens.tsx';

/** The side menu lists them in this order. */
export const PAGES: PageEntry[] = [
  { path: '/orgs/:slug/tokens', component: OrgTokens, menu: ['Organisation', 'Org tokens'] },
  { path: '/orgs/:slug/oauth-clients', component: OAuthClients, menu: ['Organisation', 'OAuth clients'] },

  { path: '/tokens', component: PersonalTokens },
];
