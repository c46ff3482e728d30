import type { Engine } from '../engines/find.ts';
import type { EngineRun } from '../engines/run.ts';
import type { ReachabilityHost } from './request.ts';
import type { UnknownReason } from './verdict.ts';

/** One analysis in progress. */
export interface Analysis {
  host: ReachabilityHost;
  engine: Engine;
  folder: string;
  /** An empty folder, removed afterwards. */
  scratch: string;
  signal?: AbortSignal;
  remainingMs: () => number;
  note: (message: string) => void;
}

export function reasonOfEnding({ ending }: EngineRun): UnknownReason {
  if (ending === 'aborted') return 'not_analysed';
  return ending === 'timeout' ? 'timeout' : 'engine_failed';
}
