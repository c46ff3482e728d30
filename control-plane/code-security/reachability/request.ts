import type { ServerSettings } from '../../platform/core/settings.ts';
import type { EngineHost } from '../engines/catalog.ts';

/** `Services` is one. */
export interface ReachabilityHost extends EngineHost {
  settings: EngineHost['settings'] & Partial<Pick<ServerSettings, 'FORGEWARD_NPM_REGISTRY'>>;
}

export interface FindingToJudge {
  /** As OSV spells it: `npm`, `Go`, `PyPI`. */
  ecosystem: string;
  package: string;
  version: string;
  advisoryId: string;
  aliases?: string[];
  /** The OSV record. For Go only the `GO-` record names functions, so give that one where it is an alias. */
  record?: unknown;
}

export interface AnalysisRequest {
  /** The checked-out commit, or the image's unpacked file system. It is only read. */
  folder: string;
  findings: FindingToJudge[];
  /** The date of the advisory database that the records came from. */
  dbVersion: Date | null;
  now: Date;
  signal?: AbortSignal;
  /** By default 2 minutes for a checkout and 5 for an image. */
  budgetMs?: number;
  /** Is told the cause behind an `unknown`, in a line that holds no code. */
  note?: (message: string) => void;
}
