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

/** The variable in which the launcher passes on the gate's stamp, when the gate needs a new permit. */
export const STAMP_VARIABLE = 'FORGEWARD_GATE_STAMP';

/** The lines that the hook writes to its launcher, which acts on the last. */
export const SIGNALS = { suspect: 'suspect', accepted: 'accepted', rejected: 'rejected' } as const;
