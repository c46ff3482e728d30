import { z } from 'zod';
import { pageOf, pageQuery } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { idParameter } from '../../platform/http/schemas.ts';
import { oauthClients } from '../tables.ts';
import { requireMinter } from '../../platform/http/authorize.ts';
import { accessToken, describeAccessToken, describeCredential } from '../tokens/schemas.ts';
import { withOauthError } from './errors.ts';
import { grantToken } from './grant.ts';
import { clientInput, clientList, createdClient, grantInput } from './schemas.ts';
import { createClient, revokeClient } from './service.ts';

export const oauthRoutes = [
  defineRoute({
    method: 'get',
    path: '/orgs/{slug}/oauth-clients',
    summary: 'List OAuth clients',
    access: 'owner',
    scope: 'tokens:manage',
    query: pageQuery,
    responses: { 200: clientList },
    async handle({ org, query }, { db }) {
      const { rows, next } = await pageOf(db.of(oauthClients), { org_id: org.id, revoked_at: null }, query);
      const oauth_clients = rows.map((client) => ({ ...describeCredential(client), client_id: client.client_id }));
      return { status: 200, body: { oauth_clients, next } };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/orgs/{slug}/oauth-clients',
    summary: 'Register an OAuth client',
    description: 'The client has no scope that the caller lacks, and its secret is shown only in this answer.',
    access: 'owner',
    scope: 'tokens:manage',
    guard: requireMinter,
    body: clientInput,
    responses: { 201: createdClient },
    async handle({ principal, org, body }, services) {
      const { client, secret } = await createClient(services, principal, org.id, body);
      return {
        status: 201,
        body: { client_id: client.client_id, client_secret: secret, ...describeCredential(client) },
      };
    },
  }),

  defineRoute({
    method: 'delete',
    path: '/orgs/{slug}/oauth-clients/{id}',
    summary: 'Revoke an OAuth client and its tokens',
    access: 'owner',
    scope: 'tokens:manage',
    params: z.object({ id: idParameter }),
    responses: { 204: null },
    async handle({ principal, org, params }, services) {
      await revokeClient(services, principal.actor, org.id, params.id);
      return { status: 204 };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/api/v1/oauth/token',
    atSiteRoot: true,
    summary: "Get a one-hour token with a client's credentials",
    description: 'The client credentials grant of RFC 6749. Problems also carry its `error`.',
    access: 'public',
    scope: null,
    body: grantInput,
    bodyFormat: 'form',
    maxBodyBytes: 16 * 1024,
    responses: { 200: accessToken },
    problems: ['unauthorized', 'unavailable'],
    amendProblem: withOauthError,
    async handle({ body, request }, services) {
      const minted = await grantToken(services, body, request.headers.authorization);
      return { status: 200, headers: { Pragma: 'no-cache' }, body: describeAccessToken(minted) };
    },
  }),
];
