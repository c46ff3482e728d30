import type { PageEntry } from '../shell/page-entry.ts';
import { OrgSettings, Seats } from './organisation/settings.tsx';
import { SingleSignOn } from './organisation/sso.tsx';
import { Overview } from './overview.tsx';
import { BlockedPush } from './push-protection/blocked-push.tsx';
import { PushEvents } from './push-protection/events.tsx';
import { FailureMode, Overrides } from './push-protection/overrides.tsx';
import { ExceptionRequests } from './push-protection/requests.tsx';
import { OAuthClients, OrgTokens, PersonalTokens } from './tokens.tsx';

/** The side menu lists them in this order. */
export const PAGES: PageEntry[] = [
  { path: '/orgs/:slug', component: Overview, menu: ['', 'Overview'] },
  { path: '/orgs/:slug/push-protection', component: PushEvents, menu: ['Security', 'Push protection'] },
  { path: '/orgs/:slug/push-protection/requests', component: ExceptionRequests },
  { path: '/orgs/:slug/push-protection/overrides', component: Overrides },
  { path: '/orgs/:slug/push-protection/failure-mode', component: FailureMode },
  { path: '/pushes/:id', component: BlockedPush },

  { path: '/orgs/:slug/settings', component: OrgSettings, menu: ['Organisation', 'Settings'] },
  { path: '/orgs/:slug/seats', component: Seats, menu: ['Organisation', 'Seats'] },
  { path: '/orgs/:slug/sso', component: SingleSignOn, menu: ['Organisation', 'Single sign-on'] },
  { path: '/orgs/:slug/tokens', component: OrgTokens, menu: ['Organisation', 'Org tokens'] },
  { path: '/orgs/:slug/oauth-clients', component: OAuthClients, menu: ['Organisation', 'OAuth clients'] },

  { path: '/tokens', component: PersonalTokens },
];
