import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { ForgeApi } from '../api.ts';

/** Every forge that we support has these. */
const COMMON_SUBSCRIPTIONS = `create delete fork push issues issue_assign issue_label issue_milestone issue_comment
  pull_request pull_request_assign pull_request_label pull_request_milestone pull_request_comment pull_request_sync
  wiki repository release`.split(/\s+/);
/** A forge silently drops those that it does not know. */
const FURTHER_SUBSCRIPTIONS =
  'package pull_request_review pull_request_review_request status workflow_run workflow_job'.split(' ');

const hookSchema = z.object({
  id: z.int(),
  active: z.boolean(),
  events: z.array(z.string()).nullable(),
  branch_filter: z.string().optional(),
  config: z.object({ url: z.string(), content_type: z.string() }),
});

export type SystemHook = z.output<typeof hookSchema>;

export async function systemHooks(api: ForgeApi): Promise<SystemHook[]> {
  const hooks = [];
  for await (const hook of api.list('/admin/hooks')) hooks.push(hookSchema.parse(hook));
  return hooks;
}

/** An edit cannot change a hook's secret, so a hook is only ever made anew. */
export async function createSystemHook(api: ForgeApi, url: string, secret: string): Promise<void> {
  const config = { url, secret, content_type: 'json', is_system_webhook: 'true' };
  const events = [...COMMON_SUBSCRIPTIONS, ...FURTHER_SUBSCRIPTIONS];
  await api.call('POST', '/admin/hooks', { type: 'gitea', active: true, events, config });
}

export async function deleteSystemHook(api: ForgeApi, { id }: SystemHook): Promise<void> {
  await api.call('DELETE', `/admin/hooks/${id}`);
}

/** Why a hook would not send every event as JSON. */
export function faultOfHook({ active, events, branch_filter, config }: SystemHook): string | undefined {
  if (!active) return 'is switched off';
  if (config.content_type !== 'json') return 'does not send JSON';
  if (branch_filter && !/^\*+$/.test(branch_filter)) return 'has a branch filter';
  const missing = COMMON_SUBSCRIPTIONS.filter((name) => !events?.includes(name));
  return missing.length > 0 ? `leaves out ${missing.join(', ')}` : undefined;
}

const headersSchema = z
  .object({
    'x-gitea-delivery': z.string().regex(/^[\w-]{1,64}$/),
    'x-gitea-event': z.string().regex(/^\w{1,64}$/),
  })
  .transform((headers) => ({ uuid: headers['x-gitea-delivery'], type: headers['x-gitea-event'] }));

/** Forgejo sends Gitea's headers too. */
export function identifyEvent(headers: IncomingHttpHeaders): { uuid: string; type: string } | undefined {
  return headersSchema.safeParse(headers).data;
}
