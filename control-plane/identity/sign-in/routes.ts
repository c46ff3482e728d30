import { z } from 'zod';
import { defineRoute } from '../../platform/http/route.ts';
import { providerUrl } from './addresses.ts';
import { LOGIN_PATH } from './attempt.ts';

export const signInRoutes = [
  defineRoute({
    method: 'get',
    path: '/orgs/{org}/sso/service-provider',
    summary: 'Get the addresses to enter at an identity provider',
    description: 'They are known before a provider is configured. Only sign_in_url changes with a rename.',
    access: 'owner',
    scope: 'sso:read',
    responses: {
      200: z.object({
        sign_in_url: z.string().describe('Where people start'),
        oidc_redirect_uri: z.string(),
        saml_entity_id: z.string(),
        saml_acs_url: z.string(),
        saml_metadata_url: z.string(),
      }),
    },
    async handle({ org }, services) {
      const body = {
        sign_in_url: `${services.rootUrl}${LOGIN_PATH}/sso/${org.slug}`,
        oidc_redirect_uri: providerUrl(services, org.id, 'callback'),
        saml_entity_id: providerUrl(services, org.id, 'saml'),
        saml_acs_url: providerUrl(services, org.id, 'acs'),
        saml_metadata_url: providerUrl(services, org.id, 'metadata'),
      };
      return { status: 200, body };
    },
  }),
];
