import type { RowOf } from '../database/table.ts';
import type { siemEndpoints } from '../migrations/0006-siem.ts';
import type { Services } from '../services.ts';
import type { Source } from './source.ts';

export type Endpoint = RowOf<typeof siemEndpoints>;

/** In the order in which they get their turns. */
export function sourcesOf({ features }: Services, endpoint: Pick<Endpoint, 'include_access_log'>): Source[] {
  return features.flatMap(({ siemSource }) => siemSource ?? []).filter((source) => source.isTakenBy(endpoint));
}
