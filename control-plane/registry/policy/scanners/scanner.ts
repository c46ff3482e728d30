import type { Services } from '../../../platform/services.ts';

export interface Verdict {
  status: 'clean' | 'found' | 'unscannable';
  /** What was found, or why the file cannot be scanned. Never a credential. */
  detail: string;
}

export const CLEAN: Verdict = { status: 'clean', detail: '' };

export interface Scanner {
  /** Stored with its results. */
  name: string;
  isAvailable(services: Services): boolean;
  /** Throws when it could not run, and trying again may help. */
  scan(services: Services, content: AsyncIterable<Uint8Array>, signal?: AbortSignal): Promise<Verdict>;
}

/** A scanner could not run. The message may be shown to clients and logged. */
export class ScannerDown extends Error {}

/** The upload is no package of its type, so trying again cannot help. */
export class Malformed extends ScannerDown {}
