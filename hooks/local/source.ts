import type { Discoveries } from '../scan/finding.ts';

/** Something said of a path. A name may hold a credential, so it is kept apart from the words and redacted. */
export interface Remark {
  path: string;
  message: string;
}

/** What a scan of files, of the index or of a history found, before the policy has judged it. */
export interface Scanned extends Discoveries {
  /** Left out on purpose. */
  skipped: Remark[];
  /** Should have been scanned and could not be. */
  errors: Remark[];
  /** Overrides go by the path from the repository's root. Listed here where a file is shown under another. */
  pathsInRepository?: Map<string, string>;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ELOOP: 'too many symbolic links',
};

/** Why the system refused a path. Its own message would repeat the path, unredacted. */
export function causeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return CAUSES[code ?? ''] ?? code ?? name;
}
