import type { Role } from '../../plugin/directory.ts';
import { coalesce } from '../core/coalesce.ts';
import { type Org, ownTenantBySlug, tenantBySlug } from '../orgs/tenants.ts';
import { perServices, type Services } from '../services.ts';
import { judgedDays } from '../tokens/lineage.ts';
import type { Principal } from '../tokens/principal.ts';
import { grants, type Scope } from '../tokens/scopes.ts';
import { notFound, Problem } from './problems.ts';
import type { Access } from './route.ts';

const forgeRole = perServices(({ directory }) =>
  coalesce((loginAndSlug: string) => directory.roleOf(...(loginAndSlug.split('/') as [string, string]))),
);

export function requireScope({ scopes }: Principal, scope: Scope | null): void {
  if (scope && !grants(scopes, scope))
    throw new Problem('insufficient-scope', `This needs a token with the scope ${scope}.`);
}

/** Whoever is not in an organisation cannot tell it from one that does not exist. */
export async function membershipOf(
  services: Services,
  principal: Principal,
  slug: string,
): Promise<{ org: Org; role: Role }> {
  const { orgId } = principal;
  const org = await (orgId === undefined ? tenantBySlug(services, slug) : ownTenantBySlug(services, orgId, slug));
  const role = org && (await roleIn(services, principal, org));
  if (!org || !role) throw notFound('organisation');

  const limitDays = org.max_pat_lifetime_days;
  if (
    principal.kind === 'personal' &&
    limitDays !== null &&
    (await judgedDays(services, principal, org.id)) > limitDays
  ) {
    throw new Problem(
      'forbidden',
      `This organisation takes only personal access tokens that last ${limitDays} days or less, and none minted with a token that it refused. Make one in the console.`,
    );
  }
  return { org, role };
}

async function roleIn(services: Services, { user, orgId, identity }: Principal, org: Org): Promise<Role | undefined> {
  if (user) return forgeRole(services)(`${user.login}/${org.slug}`);
  return orgId === org.id ? (identity?.role ?? 'owner') : undefined;
}

export function requireAccess({ user }: Principal, role: Role | undefined, access: Access): void {
  if (access === 'operator' && !user?.isAdmin) throw new Problem('forbidden', 'Only a site administrator may do this.');
  if ((access === 'user' || access === 'owner-in-person') && !user) {
    throw new Problem('forbidden', "This takes a person's own token, not an org, client or exchanged one.");
  }
  if ((access === 'owner' || access === 'owner-in-person') && role !== 'owner') {
    throw new Problem('forbidden', 'Only an owner of the organisation may do this.');
  }
}
