import { HOUR_MS, later } from '../../platform/core/clock.ts';
import { recordScan, ReportError, type Scan } from '../findings/ingest.ts';
import type { JobRun } from '../../platform/jobs/kind.ts';
import type { Services } from '../../platform/services.ts';
import type { Scanned } from './engine.ts';
import { ScanFailure } from './failure.ts';

export const MAX_ATTEMPTS = 4;
const RETRY_FAILED_MS = 6 * HOUR_MS;

export type ScanName = Omit<Scan, 'outcome' | 'reason'>;

export const retryTime = ({ clock }: Services): Date => later(clock.now(), RETRY_FAILED_MS);

export const isDue = ({ clock }: Services, time: Date | null): boolean => time !== null && time <= clock.now();

export async function recordResult(services: Services, scan: ScanName, scanned: Scanned): Promise<void> {
  const { gap, uncovered, ...report } = scanned;
  await recordScan(services, { ...scan, outcome: gap ? 'partial' : 'complete', reason: gap, uncovered, report });
}

/** Why a scan has failed. Throws the error on instead while another attempt of the job may fare better. */
export function reasonOf(error: unknown, { log }: Services, { attempt, signal }: JobRun): string {
  if (error instanceof ScanFailure) return error.message;
  if (error instanceof ReportError) return `the engine's report was refused: ${error.message}`;
  if (signal.aborted || attempt < MAX_ATTEMPTS) throw error;
  log.error({ err: error }, 'a scan failed');
  return "see the service's log";
}
