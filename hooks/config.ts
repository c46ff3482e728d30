import type { PackPin } from '../signatures/pack-files.ts';
import type { FailureMode } from './policy/formats.ts';

export interface HookSettings {
  deadlineSeconds: number;
  /** For repositories whose organisation has not chosen one. */
  failureMode: FailureMode;
  spoolMaxEvents: number;
}

/** Written into the launcher when the hook is deployed, so that a push reads no settings file. */
export interface HookConfig extends HookSettings {
  home: string;
  release: string;
  pin: PackPin;
}

/** The variable in which the launcher passes on the fast path's stamp, when the fast path needs a new permit. */
export const STAMP_VARIABLE = 'FORGEWARD_FAST_PATH_STAMP';

/** What the launcher passes in place of a stamp when the fast path has crashed. */
export const CRASHED = 'crashed';

/** The lines that the hook writes to its launcher, which acts on the last. */
export const SIGNALS = { suspect: 'suspect', accepted: 'accepted', rejected: 'rejected' } as const;
