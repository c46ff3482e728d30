import { z } from 'zod';
import { nextCursor } from '../../platform/http/paging.ts';
import { MAX_ORG_TOKEN_DAYS, MAX_PAT_DAYS } from '../tokens/minting.ts';
import { credentialShape, tokenInput, ttlDaysInput } from '../tokens/schemas.ts';

export const clientInput = tokenInput.extend({
  ttl_days: ttlDaysInput(MAX_PAT_DAYS, `the most allowed, which is ${MAX_ORG_TOKEN_DAYS} when an org token asks`),
});

const client = z.object({ ...credentialShape, client_id: z.string() });

export const createdClient = client.extend({ client_secret: z.string().describe('Shown only this once') });
export const clientList = z.object({ oauth_clients: z.array(client), next: nextCursor });

const formField = z.string('must be given once').max(2000).optional();

/** Not strict: RFC 6749 has a server ignore the fields that it does not know. */
export const grantInput = z.object({
  grant_type: z.string().max(200).meta({ const: 'client_credentials' }),
  client_id: formField.describe('Unless sent by HTTP Basic'),
  client_secret: formField.describe('Unless sent by HTTP Basic'),
  scope: formField.describe("Separated by spaces. Default: all of the client's scopes"),
});
