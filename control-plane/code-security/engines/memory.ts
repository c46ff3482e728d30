import { readdir, readFile } from 'node:fs/promises';

const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/**
 * The memory that a process group holds, mapped files apart; 0 where there is no /proc. A limit on address space would
 * not do instead, since Go, V8 and OCaml reserve far more than they use.
 */
export async function memoryOfGroupMb(group: number): Promise<number> {
  const ids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  let kilobytes = 0;
  for (const id of ids) {
    const stat = await read(`/proc/${id}/stat`);
    const [, , groupOfProcess] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (Number(groupOfProcess) !== group) continue;
    kilobytes += Number(/^RssAnon:\s+(\d+)/m.exec(await read(`/proc/${id}/status`))?.[1] ?? 0);
  }
  return kilobytes / 1024;
}
