import type { JSONWebKeySet } from 'jose';
import { z } from 'zod';
import { OutboundError, outboundRequest } from '../../platform/outbound/request.ts';
import type { Services } from '../../platform/services.ts';

const MAX_DOCUMENT_BYTES = 256 * 1024;

const discoveryDocument = z.object({ issuer: z.string().max(500), jwks_uri: z.string().max(2000) });
const keySet = z.object({
  keys: z
    .array(z.looseObject({ kty: z.string() }))
    .min(1)
    .max(100),
});

/** The message is for the organisation's owner. */
export class ProviderError extends Error {
  constructor(
    message: string,
    /** The provider may just be down; otherwise the configuration is wrong. */
    readonly mayPass: boolean,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function discoveryUrlOf(issuer: string): string {
  return `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
}

/** An OIDC provider's signing keys, found through its discovery document. */
export async function fetchProviderKeys(services: Services, issuer: string): Promise<JSONWebKeySet> {
  const found = await fetchDocument(services, 'discovery document', discoveryUrlOf(issuer), discoveryDocument);
  if (found.issuer !== issuer) {
    throw new ProviderError(`the provider calls itself ${found.issuer}, and the two must match exactly`, false);
  }
  return fetchDocument(services, 'key set', found.jwks_uri, keySet);
}

export async function fetchDocument<Document>(
  services: Services,
  name: string,
  address: string,
  schema: z.ZodType<Document>,
  headers: Record<string, string> = {},
): Promise<Document> {
  const { status, body, isTruncated } = await outboundRequest(services, address, {
    headers: { accept: 'application/json', 'user-agent': 'forgeward', ...headers },
    maxBytes: MAX_DOCUMENT_BYTES,
    requireTls: true,
  }).catch((cause: unknown) => {
    if (!(cause instanceof OutboundError)) throw cause;
    throw new ProviderError(`its ${name} could not be fetched: ${cause.message}`, cause.reason !== 'refused', {
      cause,
    });
  });
  if (status !== 200) throw new ProviderError(`its ${name} answered ${status}`, status >= 500 || status === 429);
  if (isTruncated) throw new ProviderError(`its ${name} is larger than ${MAX_DOCUMENT_BYTES} bytes`, false);
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(body)));
  } catch {
    throw new ProviderError(`its ${name} is not what OpenID Connect describes`, false);
  }
}
