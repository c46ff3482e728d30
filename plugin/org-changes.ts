import { type ForgeApi, ForgeError, forgePath } from './api.ts';

export type OrgRefusal = 'not-allowed' | 'taken' | 'reserved' | 'invalid';

/** Makes a private organisation that `api`'s user owns. Gives its id, or why the forge would not. */
export async function createForgeOrg(api: ForgeApi, slug: string, displayName: string): Promise<number | OrgRefusal> {
  const answer = await api.try('POST', '/orgs', { username: slug, full_name: displayName, visibility: 'private' });
  const { id, message = '' } = answer.body as { id?: number; message?: string };
  if (answer.status === 201 && id) return id;
  // This refusal has no message of its own in Gitea, but those that are about our own token do.
  if (answer.status === 403 && !/sudo|scope/i.test(message)) return 'not-allowed';
  if (answer.status !== 422) throw new ForgeError(`the forge answered ${answer.status} to a new organisation`, answer);
  // Every refusal of a name has the same status.
  if (/already exists/i.test(message)) return 'taken';
  return /reserved|pattern/i.test(message) ? 'reserved' : 'invalid';
}

export async function setForgeOrgDisplayName(api: ForgeApi, slug: string, displayName: string): Promise<void> {
  const path = forgePath`/orgs/${slug}`;
  // The forge empties these when a change leaves them out.
  const { description, website, location, email } = (await api.call('GET', path)) as Record<string, string>;
  await api.call('PATCH', path, { description, website, location, email, full_name: displayName });
}
