import type { RepositoryRecord } from '../../plugin/records.ts';

/** The organisation's own files in `metadata/`, beside which each repository has a folder. */
export const ORG_FILES = {
  repositories: 'repositories.ndjson',
  labels: 'org-labels.ndjson',
  packages: 'packages.ndjson',
  packageFiles: 'packages-files.ndjson',
  containerTags: 'packages-container-tags.ndjson',
  components: 'components.ndjson',
};

const MAX_SEGMENT_LENGTH = 200;

export function archiveName(kind: 'data' | 'packages', slug: string, time: Date): string {
  return `${kind === 'data' ? 'export' : kind}-${slug}-${time.toISOString().replace(/[:.]/g, '-')}.tar.gz`;
}

const withoutDotSegment = (name: string): string => (/^\.{0,2}$/.test(name) ? `_${name}` : name);

/** Each repository's name in the archive, by its id. Of names that clash, an unchanged one wins, then the oldest. */
export function repositoryNames(repositories: RepositoryRecord[]): Map<number, string> {
  const wishes = repositories
    .map(({ id, name }) => ({ id, name, wish: withoutDotSegment(name.replace(/[^a-z0-9._-]/gu, '_')) }))
    .sort((a, b) => Number(b.wish === b.name) - Number(a.wish === a.name) || a.id - b.id);
  const wished = new Set(wishes.map(({ wish }) => wish));
  const taken = new Set(Object.values(ORG_FILES));
  const names = new Map<number, string>();
  for (const { id, wish } of wishes) {
    let name = wish;
    while (taken.has(name) || (name !== wish && wished.has(name))) name += `-${id}`;
    taken.add(name);
    names.set(id, name);
  }
  return names;
}

/** A name of the registry's, as one segment of a path that any file system takes. */
export function pathSegment(name: string): string {
  return withoutDotSegment(name.replace(/[^\w.@+-]/gu, '_').slice(-MAX_SEGMENT_LENGTH));
}
