// What the forge may hold of a repository and an archive does not, in words for its owners.
import type { RepositoryList } from '../../plugin/records.ts';
import type { MissingPart } from './tables.ts';

export type Gap = Omit<MissingPart, 'repository'>;

const CONTENTS = {
  issues: 'any issues, with their comments',
  pulls: 'any pull requests, with their comments and reviews',
  labels: 'any labels',
  milestones: 'any milestones',
  releases: 'any releases',
  wiki: 'any wiki',
};

/** The forge keeps what a switched-off unit holds, and does not even say whether there is anything. */
export function switchedOff(part: Exclude<RepositoryList, 'comments'> | 'wiki'): Gap {
  return {
    part,
    detail: `${CONTENTS[part]}: switch the forge's own on in the repository's settings, and export again`,
  };
}

export function attachments(count: number): Gap {
  return { part: 'attachments', detail: `attached files (${count}): each record's "assets" has their addresses` };
}

export function lfsObjects(count: number): Gap {
  return { part: 'lfs_objects', detail: `the content of LFS objects (${count}): "git lfs fetch --all" gets it` };
}
