import type { IncomingHttpHeaders } from 'node:http';
import { request } from 'undici';
import { forgePath } from '../api.ts';
import type { RegistryRequest } from './request.ts';

export interface Denial {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/**
 * The forge's refusal, unless it lets this client publish. It is asked with an upload under a name that nothing can
 * have: it checks access first, and then answers 400.
 */
export async function denialOfUpload(
  forgeUrl: string,
  { owner, surface, type }: RegistryRequest,
  headers: IncomingHttpHeaders,
  query: string,
): Promise<Denial | undefined> {
  // Its clients sign the path, so their credentials are good for no other request.
  if (type === 'chef') return undefined;
  const path =
    surface === 'oci' ? forgePath`/v2/${owner}/a/manifests/-` : forgePath`/api/packages/${owner}/generic/!/!/!`;
  const kept = Object.entries(headers).filter(([name]) => !/^(content-|transfer-encoding|accept-encoding)/.test(name));
  const answer = await request(forgeUrl + path + query, { method: 'PUT', headers: Object.fromEntries(kept) });
  const body = await answer.body.text();
  return answer.statusCode === 400 ? undefined : { status: answer.statusCode, headers: answer.headers, body };
}
