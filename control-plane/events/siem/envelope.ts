import type { Endpoint } from './sources.ts';
import type { Source, SourceEvent } from '../../platform/database/event-source.ts';

/** Below the 1 MB at which most collectors and proxies stop. */
const MAX_BATCH_BYTES = 512 * 1024;

/** What one request carries. */
export interface Parcel {
  /** Each is one line of JSON. None when the endpoint's prefixes leave nothing. */
  envelopes: string[];
  /** The id of its first event. */
  eventId?: string;
  /** Where the endpoint stands once it has been accepted. */
  position: number;
}

/** Together the parcels cover every event, filtered out or not. */
export function parcelsOf(
  { format, action_prefixes }: Endpoint,
  org: { id: number; slug: string },
  { name: source }: Source,
  events: SourceEvent[],
): Parcel[] {
  const parcels: Parcel[] = [];
  let open: Parcel = { envelopes: [], position: 0 };
  let bytes = 0;
  for (const { position, id, action, actor, fields_json, created_at, hash_chain } of events) {
    if (!action_prefixes.length || action_prefixes.some((prefix) => action.startsWith(prefix))) {
      const event_id = `${source}-${id}`;
      const envelope = JSON.stringify({
        version: 1,
        event_id,
        source,
        org,
        id,
        action,
        actor,
        fields_json,
        created_at,
        hash_chain,
      });
      const size = Buffer.byteLength(envelope) + 1;
      if (open.envelopes.length && (format === 'json' || bytes + size > MAX_BATCH_BYTES)) {
        parcels.push(open);
        open = { envelopes: [], position };
        bytes = 0;
      }
      open.envelopes.push(envelope);
      open.eventId ??= event_id;
      bytes += size;
    }
    open.position = position;
  }
  return events.length ? [...parcels, open] : [];
}
