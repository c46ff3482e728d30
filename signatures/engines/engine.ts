import type { Addon, NativeScanner } from '../native/addon.ts';
import type { CompiledRule } from '../pack.ts';

export type EngineName = 'vectorscan' | 'portable';

/** A match of `rule` may start at any offset from `first` to `last`. */
export interface Lead {
  rule: CompiledRule;
  first: number;
  last: number;
}

/** Says where matches may start. It may name too many places but never too few, so all engines give equal findings. */
export interface Engine {
  name: EngineName;
  /** Vectorscan's, for the prefilter. */
  native?: { addon: Addon; scanner: NativeScanner };
  leads(bytes: Buffer): Lead[];
}
