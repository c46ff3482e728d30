// Finds and marks the folders that an operator's override names: see hooks/policy/marks.ts.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { OperatorScope } from '../../hooks/policy/formats.ts';
import { MARK_FILE, markIn } from '../../hooks/policy/marks.ts';
import { asAccount, ownerToActAs } from '../host/accounts.ts';
import { replaceFile } from '../host/files.ts';
import { openSite } from './site.ts';
import { recordedTargets } from './targets.ts';

function mark(folder: string): string {
  return asAccount(ownerToActAs(folder), () => {
    if (!markIn(folder)) replaceFile(join(folder, MARK_FILE), randomBytes(16).toString('hex'), 0o644);
    return markIn(folder)!;
  });
}

/** Empty if there is no such repository or owner. Undefined for every repository, and where no forge can tell. */
export function marksOf(home: string, { owner, repo, path }: OperatorScope): string[] | undefined {
  if (path) return existsSync(path) ? [mark(path)] : [];
  if (!owner) return undefined;
  const targets = recordedTargets(home).filter((target) => existsSync(target.path));
  const named = targets
    .flatMap((target) => (target.kind === 'forge' ? openSite(target).repositories() : [target.path]))
    .filter((folder) => basename(dirname(folder)) === owner && (!repo || basename(folder) === `${repo}.git`));
  if (named.length === 0 && !targets.some(({ kind }) => kind === 'forge')) return undefined;
  return [...new Set(named.map((folder) => (repo ? folder : dirname(folder))))].map(mark);
}
