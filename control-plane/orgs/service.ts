import type { z } from 'zod';
import type { Services } from '../services.ts';
import type { orgSchema } from './schemas.ts';
import type { Org } from './tenants.ts';

export async function describeOrg(_services: Services, org: Org): Promise<z.input<typeof orgSchema>> {
  const { id, slug, display_name, billing_contact, retention_days, legal_hold, max_pat_lifetime_days } = org;
  return {
    id,
    slug,
    display_name,
    active: org.deleted_at === null,
    sso_configured: false,
    billing_contact,
    retention_days,
    legal_hold,
    max_pat_lifetime_days,
    created_at: org.created_at.toISOString(),
  };
}
