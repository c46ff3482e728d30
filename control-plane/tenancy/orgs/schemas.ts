import { z } from 'zod';
import { emailAddress, text, timestamp } from '../../platform/http/schemas.ts';

const MAX_SEATS = 1_000_000;

export const newSlug = z
  .string()
  .min(3)
  .max(30)
  .regex(
    /^[a-z0-9]+(-[a-z0-9]+)*$/,
    'must be lower-case letters and digits, with single hyphens between them, such as acme-labs',
  );

/** The forge keeps 100 characters. */
export const displayName = text(100);

export const orgSchema = z.object({
  id: z.int().describe("The forge's id, which a rename does not change"),
  slug: z.string(),
  display_name: z.string(),
  active: z.boolean(),
  sso_configured: z.boolean(),
  billing_contact: z.string().nullable(),
  retention_days: z.int(),
  legal_hold: z.boolean(),
  max_pat_lifetime_days: z.int().nullable(),
  created_at: timestamp.describe('When Forgeward first saw the organisation'),
});

export const orgListSchema = z.object({
  id: orgSchema.shape.id,
  slug: z.string(),
  display_name: z.string(),
  role: z.enum(['owner', 'member']).describe("The caller's"),
});

export const newOrgSchema = z.strictObject({
  slug: newSlug,
  display_name: displayName.optional().describe('The slug by default'),
  billing_contact: emailAddress.optional(),
});

export const orgChangesSchema = z
  .strictObject({
    display_name: displayName,
    billing_contact: emailAddress.nullable(),
    retention_days: z.literal([90, 180, 365, 730], 'must be 90, 180, 365 or 730'),
    legal_hold: z.boolean().describe('While it is set, retention deletes nothing'),
    max_pat_lifetime_days: z.int().min(1).max(365).nullable().describe('Null for no limit of its own'),
  })
  .partial();

export const seatCountSchema = z.strictObject({ count: z.int().min(0).max(MAX_SEATS) });

export const seatsSchema = z.object({
  count: z.int().describe('Seats provisioned'),
  used: z.int().describe("The organisation's members in the forge"),
  over: z.int().describe('Members beyond the count. Reported, not enforced'),
});
