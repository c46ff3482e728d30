import type { RowOf } from '../../platform/database/table.ts';
import type { siemEndpoints } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { Source } from '../../platform/database/event-source.ts';

export type Endpoint = RowOf<typeof siemEndpoints>;

/** In the order in which they get their turns. */
export function sourcesOf({ features }: Services, endpoint: Pick<Endpoint, 'include_access_log'>): Source[] {
  return features.flatMap(({ siemSource }) => siemSource ?? []).filter((source) => source.isTakenBy(endpoint));
}
