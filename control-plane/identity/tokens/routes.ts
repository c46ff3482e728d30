import { z } from 'zod';
import { pageOf, pageQuery } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { idParameter } from '../../platform/http/schemas.ts';
import { tokens } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { makersOf } from './lineage.ts';
import { defaultTtlDays } from './minting.ts';
import { requireMinter } from '../../platform/http/authorize.ts';
import type { Principal } from '../../platform/http/principal.ts';
import {
  describeCredential,
  describeMinted,
  mintedToken,
  orgTokenInput,
  personalTokenInput,
  revocationQuery,
  tokenList,
} from './schemas.ts';
import {
  type Holder,
  holderOf,
  holderToRevokeFrom,
  mintedBy,
  mintToken,
  revokeToken,
  revokeWithLine,
} from './service.ts';

const params = z.object({ id: idParameter });

const NO_WIDER = 'The token has no scope that the caller lacks, and its value is shown only in this answer.';

async function listTokens(
  services: Services,
  caller: Principal,
  holder: Holder,
  query: z.output<typeof pageQuery>,
): Promise<z.input<typeof tokenList>> {
  const { rows, next } = await pageOf(services.db.of(tokens), { ...holder, revoked_at: null }, query);
  const makers = await makersOf(
    services,
    'token',
    rows.map(({ id }) => id),
  );
  const listed = [];
  for (const row of rows) {
    const minted = (await mintedBy(services, caller, row.id)).map(({ kind, id, name }) => ({ kind, id, name }));
    listed.push({ ...describeCredential(row), minted_with: makers.get(row.id) ?? null, minted });
  }
  return { tokens: listed, next };
}

function revoke(services: Services, caller: Principal, holder: Holder, id: number, cascade?: string): Promise<void> {
  return cascade === 'true'
    ? revokeWithLine(services, caller, holder, id)
    : revokeToken(services, caller.actor, holder, id);
}

export const tokenRoutes = [
  defineRoute({
    method: 'get',
    path: '/users/me',
    summary: 'Get the calling user',
    access: 'user',
    scope: null,
    responses: { 200: z.object({ id: z.int(), login: z.string(), email: z.string(), is_admin: z.boolean() }) },
    async handle({ user }) {
      return { status: 200, body: { id: user.id, login: user.login, email: user.email, is_admin: user.isAdmin } };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/auth/tokens',
    summary: "Mint a token of the caller's own kind",
    description: `A personal access token mints a personal one, and an org token an org token. ${NO_WIDER}`,
    access: 'token',
    scope: 'tokens:manage',
    body: orgTokenInput,
    responses: { 201: mintedToken },
    problems: ['forbidden'],
    async handle({ principal, body }, services) {
      await requireMinter(principal);
      const days = await defaultTtlDays(services, principal);
      const minted = await mintToken(services, principal, await holderOf(services, principal), body, days);
      return { status: 201, body: describeMinted(minted) };
    },
  }),

  defineRoute({
    method: 'delete',
    path: '/auth/tokens/{id}',
    summary: 'Revoke a token',
    description: "One of the caller's personal access tokens, or an org token of an organisation that the caller owns.",
    access: 'token',
    scope: 'tokens:manage',
    params,
    query: revocationQuery,
    responses: { 204: null },
    problems: ['not-found', 'forbidden'],
    async handle({ principal, params: { id }, query }, services) {
      await revoke(services, principal, await holderToRevokeFrom(services, principal, id), id, query.cascade);
      return { status: 204 };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/users/me/tokens',
    summary: "List the caller's personal access tokens",
    access: 'user',
    scope: 'tokens:manage',
    query: pageQuery,
    responses: { 200: tokenList },
    async handle({ principal, user, query }, services) {
      return {
        status: 200,
        body: await listTokens(services, principal, { kind: 'personal', user_id: user.id }, query),
      };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/users/me/tokens',
    summary: 'Mint a personal access token',
    description: NO_WIDER,
    access: 'user',
    scope: 'tokens:manage',
    body: personalTokenInput,
    responses: { 201: mintedToken },
    async handle({ principal, user, body }, services) {
      const minted = await mintToken(services, principal, { kind: 'personal', user_id: user.id }, body);
      return { status: 201, body: describeMinted(minted) };
    },
  }),

  defineRoute({
    method: 'delete',
    path: '/users/me/tokens/{id}',
    summary: 'Revoke a personal access token',
    access: 'user',
    scope: 'tokens:manage',
    params,
    query: revocationQuery,
    responses: { 204: null },
    problems: ['not-found'],
    async handle({ principal, user, params: { id }, query }, services) {
      await revoke(services, principal, { kind: 'personal', user_id: user.id }, id, query.cascade);
      return { status: 204 };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/orgs/{slug}/tokens',
    summary: 'List org tokens',
    access: 'owner',
    scope: 'tokens:manage',
    query: pageQuery,
    responses: { 200: tokenList },
    async handle({ principal, org, query }, services) {
      return { status: 200, body: await listTokens(services, principal, { kind: 'org', org_id: org.id }, query) };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/orgs/{slug}/tokens',
    summary: 'Mint an org token',
    description: NO_WIDER,
    access: 'owner',
    scope: 'tokens:manage',
    guard: requireMinter,
    body: orgTokenInput,
    responses: { 201: mintedToken },
    async handle({ principal, org, body }, services) {
      const minted = await mintToken(services, principal, { kind: 'org', org_id: org.id }, body);
      return { status: 201, body: describeMinted(minted) };
    },
  }),

  defineRoute({
    method: 'delete',
    path: '/orgs/{slug}/tokens/{id}',
    summary: 'Revoke an org token',
    access: 'owner',
    scope: 'tokens:manage',
    params,
    query: revocationQuery,
    responses: { 204: null },
    async handle({ principal, org, params: { id }, query }, services) {
      await revoke(services, principal, { kind: 'org', org_id: org.id }, id, query.cascade);
      return { status: 204 };
    },
  }),
];
