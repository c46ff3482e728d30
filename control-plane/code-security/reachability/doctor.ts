import type { Check } from '../../../plugin/install/doctor.ts';
import { OPERATOR_MAP_FILE, readOperatorMap } from './affected/lookup.ts';

export async function examineAffectedFunctions({ home }: { home: string }): Promise<Check[]> {
  const { length } = await readOperatorMap(home);
  return length === 0 ? [] : [{ status: 'ok', message: `${OPERATOR_MAP_FILE} is in order (entries: ${length})` }];
}
