import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { scratchFolder } from '../support/scratch.ts';

const folder = scratchFolder();

/** The path of a file that holds `content`, until the next call with that name. */
export function fileWith(content, name = 'input') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** Each entry is a header, with its `content` if it has any. */
export function tarOf(entries) {
  const archive = pack();
  for (const { content = '', ...header } of entries) archive.entry({ mtime: new Date(0), ...header }, content);
  archive.finalize();
  return buffer(archive);
}
