import type { ForgeApi } from '../../../plugin/api.ts';

/** Why the forge does not take this token as a site administrator's, if it does not. Throws when it cannot be asked. */
export async function faultOfToken(forge: ForgeApi): Promise<string | undefined> {
  for (const path of ['/user', '/admin/orgs?limit=1']) {
    const { status } = await forge.try('GET', path);
    if (status === 401) return 'the forge does not know the token';
    if (status === 403) return "the token is not an active site administrator's, with all scopes";
    if (status !== 200) throw new Error(`${forge.rootUrl} answered ${status}, which a working forge would not`);
  }
  return undefined;
}
