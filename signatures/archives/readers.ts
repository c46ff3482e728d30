import { readCpio } from './cpio.ts';
import type { ArchiveFormat, ArchiveVisitor, Sink } from './formats.ts';
import { readGitPack } from './git-pack.ts';
import { holding } from './held.ts';
import { inflater } from './inflate.ts';
import { readWithSevenZip } from './seven-zip.ts';
import { tarReader } from './tar.ts';
import { readZip } from './zip.ts';

/** Takes an archive's bytes, and shows its members to the visitor. */
export function readerOf(format: Exclude<ArchiveFormat, 'unsupported'>, visitor: ArchiveVisitor): Sink {
  if (format === 'gzip') return inflater('gzip', visitor);
  if (format === 'tar') return tarReader(visitor);
  if (format === 'zip') return holding((held) => readZip(held, visitor));
  if (format === 'cpio') return holding((held) => readCpio(held, visitor));
  if (format === 'git') return holding((held) => readGitPack(held, visitor));
  return holding((held) => readWithSevenZip(format, held, visitor));
}
