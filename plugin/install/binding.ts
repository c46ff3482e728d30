// Finds and marks the folders that an operator's override names: see hooks/policy/marks.ts.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { OperatorScope } from '../../hooks/policy/formats.ts';
import { MARK_FILE, markIn } from '../../hooks/policy/marks.ts';
import { asAccount, ownerToActAs } from '../host/accounts.ts';
import { replaceFile } from '../../hooks/files.ts';
import { openSite, type Target } from './site.ts';
import { recordedTargets } from './targets.ts';

function mark(folder: string): string {
  return asAccount(ownerToActAs(folder), () => {
    if (!markIn(folder)) replaceFile(join(folder, MARK_FILE), randomBytes(16).toString('hex'), 0o644);
    return markIn(folder)!;
  });
}

export function nameOfScope({ path, owner, repo }: OperatorScope): string {
  return path ?? (owner ? `${owner}/${repo ?? '*'}` : 'all');
}

function repositoriesOf(targets: Target[]): string[] {
  return targets.flatMap((target) => (target.kind === 'forge' ? openSite(target).repositories() : [target.path]));
}

const presentTargets = (home: string): Target[] => recordedTargets(home).filter((target) => existsSync(target.path));

/** What each marked repository and owner is called now. */
export function namesByMark(home: string): Map<string | undefined, string> {
  return new Map(
    repositoriesOf(presentTargets(home)).flatMap((folder) => {
      const owner = basename(dirname(folder));
      return [
        [markIn(dirname(folder)), nameOfScope({ owner })],
        [markIn(folder), nameOfScope({ owner, repo: basename(folder, '.git') })],
      ];
    }),
  );
}

/** Empty if there is no such repository or owner. Undefined for every repository, and where no forge can tell. */
export function marksOf(home: string, { owner, repo, path }: OperatorScope): string[] | undefined {
  if (path) return existsSync(path) ? [mark(path)] : [];
  if (!owner) return undefined;
  const targets = presentTargets(home);
  const named = repositoriesOf(targets).filter(
    (folder) => basename(dirname(folder)) === owner && (!repo || basename(folder) === `${repo}.git`),
  );
  if (named.length === 0 && !targets.some(({ kind }) => kind === 'forge')) return undefined;
  return [...new Set(named.map((folder) => (repo ? folder : dirname(folder))))].map(mark);
}
