import { randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import { z } from 'zod';
import { recordAudit } from '../../tenancy/index.ts';
import { SECOND_MS } from '../../platform/core/clock.ts';
import { invalidField } from '../../platform/http/problems.ts';
import { oauthProblem } from '../oauth/errors.ts';
import type { Org } from '../../platform/http/route.ts';
import type { Services } from '../../platform/services.ts';
import { liveMaker } from '../tokens/maker.ts';
import type { Principal } from '../../platform/http/principal.ts';
import type { Token } from '../tokens/store.ts';
import type { Claims } from './matching.ts';
import { RUNNER_ALGORITHM, runnerKeys } from './runner-keys.ts';
import type { runnerToken, runnerTokenInput } from './schemas.ts';
import { repositoryOf } from './service.ts';

export const RUNNER_ISSUER_PATH = '/_app/runner-oidc';

const makerClaims = z.object({ org_id: z.int(), minted_with: z.int() });

export function runnerIssuerUrl({ rootUrl }: Services): string {
  return rootUrl + RUNNER_ISSUER_PATH;
}

export function audienceOf({ rootUrl }: Services, slug: string): string {
  return `${rootUrl}/${slug.toLowerCase()}`;
}

export async function issueRunnerToken(
  services: Services,
  maker: Principal,
  org: Org,
  { repo, ttl_seconds, ...job }: z.output<typeof runnerTokenInput>,
): Promise<z.input<typeof runnerToken>> {
  if (job.ref && !repo) throw invalidField('repo', 'is required with a ref');
  const repository = repo === undefined ? undefined : await repositoryOf(services, org, repo, 'repo');
  const fullName = repository && `${org.slug}/${repository.name}`;
  const iat = Math.floor(services.clock.now().getTime() / SECOND_MS);
  const claims = {
    iss: runnerIssuerUrl(services),
    aud: audienceOf(services, org.slug),
    sub: fullName ? `repo:${fullName}${job.ref ? `:ref:${job.ref}` : ''}` : `org:${org.slug}`,
    jti: randomUUID(),
    iat,
    exp: Math.min(iat + ttl_seconds, Math.floor(maker.expiresAt.getTime() / SECOND_MS)),
    org_id: org.id,
    minted_with: maker.tokenId,
    repository: fullName,
    repository_id: repository?.id,
    ...job,
  };
  const { id, key } = (await runnerKeys(services)).signing;
  const token = await new SignJWT(claims).setProtectedHeader({ alg: RUNNER_ALGORITHM, kid: id, typ: 'JWT' }).sign(key);
  const expires_at = new Date(claims.exp * SECOND_MS).toISOString();
  const fields = { jti: claims.jti, subject: claims.sub, expires_at, minted_with: maker.tokenId, ...job };
  await services.db.transaction(() =>
    recordAudit(services, { orgId: org.id, actor: maker.actor, action: 'runner_token.issued', fields }),
  );
  return { token, expires_at };
}

/** The token that minted a verified JWT, which is good only while that token could mint it again. */
export async function makerOfRunnerToken(services: Services, org: Org, claims: Claims): Promise<Token> {
  const { org_id, minted_with } = makerClaims.parse(claims);
  // The audience holds a name, which another organisation may have taken since.
  if (org_id !== org.id) throw oauthProblem('invalid_grant', 'This JWT was issued to another organisation.');
  const maker = await liveMaker(services, minted_with, org.id);
  if (!maker) throw oauthProblem('invalid_grant', 'The token that minted this JWT has lost its access.');
  return maker;
}
