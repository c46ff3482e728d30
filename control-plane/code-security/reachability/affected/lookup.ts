import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import type { FindingToJudge } from '../request.ts';
import { BUILT_IN_MAP } from './built-in.ts';
import { type AffectedFunctions, type MapEntry, mapFile } from './format.ts';

export const OPERATOR_MAP_FILE = 'affected-functions.json';

/** Throws an error that names the file and the fault. */
export async function readOperatorMap(home: string): Promise<MapEntry[]> {
  const path = join(home, OPERATOR_MAP_FILE);
  try {
    return mapFile.parse(JSON.parse(decodeText(await readFile(path))));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return [];
    const issue = cause instanceof z.ZodError ? cause.issues[0] : undefined;
    throw new Error(`${path}: ${issue ? `${issue.path.join('.')}: ${issue.message}` : (cause as Error).message}`, {
      cause,
    });
  }
}

/**
 * The operator's entry wins over ours. The `affected_functions` of older npm records are not used: they name inner
 * helpers, or only one of several ways in.
 */
export async function loadAffectedFunctions(
  home: string,
  note: (message: string) => void,
): Promise<(finding: FindingToJudge) => AffectedFunctions | undefined> {
  let entries: MapEntry[];
  try {
    entries = [...(await readOperatorMap(home)), ...BUILT_IN_MAP];
  } catch (error) {
    // The file may have been meant to widen one of our entries, so those cannot be relied on either.
    note((error as Error).message);
    return () => undefined;
  }
  return (finding) => {
    const names = (id: string) => (entry: MapEntry) =>
      entry.packages.includes(finding.package) && entry.ids.some((each) => each.toLowerCase() === id.toLowerCase());
    const matching = [finding.advisoryId, ...(finding.aliases ?? [])].map(names);
    const entry = entries.find((each) => matching.some((matches) => matches(each)));
    return entry?.functions.length ? entry : undefined;
  };
}
