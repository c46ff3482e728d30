import { sendAttempt } from '../../platform/outbound/attempt.ts';
import type { Services } from '../../platform/services.ts';
import { urlOf } from './address.ts';
import type { Parcel } from './envelope.ts';
import type { Endpoint } from './sources.ts';
import type { Source } from '../../platform/database/event-source.ts';

export const SECRET_PURPOSE = 'siem secret';
export const AUTHORIZATION_PURPOSE = 'siem authorization';

/** Gives what went wrong, or null when the endpoint has accepted the parcel. */
export async function sendParcel(
  services: Services,
  endpoint: Endpoint,
  source: Source,
  { envelopes, eventId }: Parcel,
  signal: AbortSignal,
): Promise<string | null> {
  const { keyring } = services;
  const { format, encrypted_secret, encrypted_authorization } = endpoint;
  const message = {
    url: urlOf(services, endpoint),
    secret: keyring.decrypt(SECRET_PURPOSE, encrypted_secret),
    event: source.name,
    eventId: eventId!,
    body: format === 'json' ? envelopes[0]! : `${envelopes.join('\n')}\n`,
    headers: {
      ...(format === 'ndjson' && { 'Content-Type': 'application/x-ndjson' }),
      ...(encrypted_authorization && {
        Authorization: keyring.decrypt(AUTHORIZATION_PURPOSE, encrypted_authorization),
      }),
    },
    // A sign-in page would answer 200, and the events would be gone.
    maxRedirects: 0,
  };
  const { statusCode, error } = await sendAttempt(services, message, signal);
  return error ?? (statusCode! < 300 ? null : `the receiver answered ${statusCode}, and redirects are not followed`);
}
