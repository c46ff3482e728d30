import { z } from 'zod';
import { type ForgeApi, ForgeError } from './api.ts';

export const AUTHORIZE_PATH = '/login/oauth/authorize';
/** With OpenID's scopes alone, the access token could do all that its user can. */
export const SIGN_IN_SCOPE = 'openid read:user';

const APPLICATIONS = '/user/applications/oauth2';

const applicationSchema = z.object({
  id: z.number(),
  client_id: z.string(),
  client_secret: z.string(),
  redirect_uris: z.array(z.string()),
});

export type Application = z.output<typeof applicationSchema>;

export async function createApplication(api: ForgeApi, redirectUri: string): Promise<Application> {
  const body = {
    name: 'Forgeward',
    redirect_uris: [redirectUri],
    confidential_client: true,
    skip_secondary_authorization: true,
  };
  return applicationSchema.parse(await api.call('POST', APPLICATIONS, body));
}

/** Its secret is empty: the forge shows that only once. */
export async function findApplication(api: ForgeApi, id: number): Promise<Application | undefined> {
  return applicationSchema.optional().parse(await api.find(`${APPLICATIONS}/${id}`));
}

export async function deleteApplication(api: ForgeApi, id: number): Promise<void> {
  await api.try('DELETE', `${APPLICATIONS}/${id}`);
}

/** Trades a code for an ID token, and drops the access and refresh tokens. Undefined when the forge refuses. */
export async function redeemCode(api: ForgeApi, grant: Record<string, string>): Promise<string | undefined> {
  try {
    const { body } = await api.withoutToken('/login/oauth/access_token', {
      method: 'POST',
      timeoutMs: 30_000,
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: String(new URLSearchParams({ grant_type: 'authorization_code', ...grant })),
    });
    return z.object({ id_token: z.string() }).safeParse(JSON.parse(body)).data?.id_token;
  } catch (cause) {
    throw new ForgeError("the forge's token endpoint did not answer", undefined, { cause });
  }
}
