import { join } from 'node:path';
import { MINUTE_MS } from '../../platform/core/clock.ts';
import type { EngineName } from '../engines/catalog.ts';
import { findEngine } from '../engines/find.ts';
import { describeEnding, type EngineRun, runEngine } from '../engines/run.ts';
import type { Uncovered } from '../findings/uncovered.ts';
import type { Services } from '../../platform/services.ts';
import { ScanFailure } from './failure.ts';

/** One scan's surroundings. */
export interface Workplace {
  services: Services;
  scratch: string;
  signal: AbortSignal;
}

/** A report for `recordScan`. */
export interface Scanned {
  path: string;
  /** A fault whose extent is not known. The scan is then partial, and clears nothing. */
  gap?: string;
  uncovered?: Uncovered[];
  ownPackages?: string[];
}

/** An engine can read all of the scan's folder, and write only here. */
export const outputIn = ({ scratch }: Workplace, name = ''): string => join(scratch, 'output', name);

/** Throws `ScanFailure` unless the engine exits with one of `codes`. */
export async function runToEnd(
  place: Workplace,
  name: EngineName,
  args: string[],
  { codes = [0], ...options }: { codes?: number[]; cwd?: string; env?: Record<string, string> } = {},
): Promise<EngineRun> {
  const { services, scratch, signal } = place;
  const engine = findEngine(services, name);
  if (!engine) throw new ScanFailure(`${name} is not installed`);
  const timeoutMs = services.settings.FORGEWARD_SCAN_MINUTES * MINUTE_MS;
  const run = await runEngine(engine, args, {
    ...options,
    timeoutMs,
    signal,
    reads: [scratch],
    output: outputIn(place),
  });
  signal.throwIfAborted();
  if (run.code === null || !codes.includes(run.code)) throw new ScanFailure(describeEnding(engine, run));
  return run;
}
