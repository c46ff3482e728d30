export type FailureCause = 'git' | 'pack' | 'policy' | 'deadline' | 'crash' | 'unread' | 'paths';

/** A scan that did not finish. It is never a clean result. */
export class ScanFailure extends Error {
  readonly code: FailureCause;

  constructor(code: FailureCause, message: string) {
    super(message);
    this.code = code;
  }
}

/** An unforeseen error's own message may quote what was being scanned, so only its kind is kept. */
export function asFailure(error: unknown): ScanFailure {
  if (error instanceof ScanFailure) return error;
  const { name, code } = error as NodeJS.ErrnoException;
  return new ScanFailure('crash', `the scanner stopped unexpectedly (${code ?? name})`);
}
