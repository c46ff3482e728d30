import type { IncomingHttpHeaders } from 'node:http';
import { type ForgeApi, forgePath, type PlainAnswer } from '../api.ts';
import type { RegistryRequest } from './request.ts';

/**
 * The forge's refusal, unless it lets this client publish. It is asked with an upload under a name that nothing can
 * have: it checks access first, and then answers 400.
 */
export async function denialOfUpload(
  api: ForgeApi,
  { owner, surface, type }: RegistryRequest,
  headers: IncomingHttpHeaders,
  query: string,
): Promise<PlainAnswer | undefined> {
  // Its clients sign the path, so their credentials are good for no other request.
  if (type === 'chef') return undefined;
  const path =
    surface === 'oci' ? forgePath`/v2/${owner}/a/manifests/-` : forgePath`/api/packages/${owner}/generic/!/!/!`;
  const kept = Object.entries(headers).filter(([name]) => !/^(content-|transfer-encoding|accept-encoding)/.test(name));
  const answer = await api.withoutToken(path + query, { method: 'PUT', headers: Object.fromEntries(kept) });
  return answer.status === 400 ? undefined : answer;
}
