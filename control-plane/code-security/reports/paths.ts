import type { ReadOptions } from './report.ts';

function plain(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^file:(\/\/[^/]*)?/i, '')
    .replace(/^\/?([a-z]):\//i, (_, drive: string) => `/${drive.toUpperCase()}:/`)
    .replace(/^(\.\/)+/, '');
}

/** A path from the repository's top, so that it is the same whichever folder CI checks out into. */
export function relativePath(path: string, { root, repoName }: Pick<ReadOptions, 'root' | 'repoName'>): string {
  const whole = plain(path);
  const top = root && plain(`${root}/`).replace(/\/\/$/, '/');
  if (top && whole.startsWith(top)) return whole.slice(top.length);
  // Runners check out into a folder named after the repository.
  const folders = whole.split('/');
  const at = repoName && whole.startsWith('/') ? folders.slice(0, -1).indexOf(repoName) : -1;
  if (at < 0) return whole;
  const isDoubled = /^_?work$/.test(folders[at - 1]!) && folders[at + 1] === repoName;
  return folders.slice(at + (isDoubled ? 2 : 1)).join('/');
}
