import { z } from 'zod';
import { billingSchema } from '../billing/schemas.ts';
import { timestamp } from '../../platform/http/schemas.ts';
import { mailOutcome } from '../../platform/mail/server.ts';
import { newSlug } from '../../tenancy/index.ts';
import { email, line } from '../partners/fields.ts';

export const newCustomerSchema = z.strictObject({
  org_slug: newSlug.describe("The organisation's path on the site"),
  display_name: line(100),
  admin_email: email.describe('Gets the invitation and the billing link'),
});

export const assignedCustomerSchema = z.object({ tenant_id: z.int(), org_slug: z.string() });

export const createdCustomerSchema = assignedCustomerSchema.extend({
  billing_setup_url: z.string(),
  billing_setup_expires_at: timestamp,
  mail: mailOutcome,
});

export const customerSchema = assignedCustomerSchema.extend({
  display_name: z.string(),
  active: z.boolean().describe('False once the organisation is deleted'),
  partner_id: z.int(),
  partner_name: z.string(),
  deal_id: z.int(),
  assigned_at: timestamp,
  admin_email: z.string(),
  invitation: z.enum(['pending', 'expired', 'accepted']),
  billing: billingSchema,
});

export const resentSchema = customerSchema.extend({
  mail: mailOutcome,
  links: z
    .array(z.object({ link: z.enum(['invitation', 'billing']), url: z.string(), expires_at: timestamp }))
    .describe('With no mail server, the new links, for you to pass on. Otherwise empty'),
});
