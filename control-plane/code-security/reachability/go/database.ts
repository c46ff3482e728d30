import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { FindingToJudge } from '../request.ts';

const record = z.object({
  affected: z.array(
    z.looseObject({
      package: z.looseObject({ name: z.string() }).optional(),
      ecosystem_specific: z
        .object({
          imports: z.array(z.looseObject({ path: z.string(), symbols: z.array(z.string()).optional() })).optional(),
        })
        .nullish(),
    }),
  ),
});

/** What a finding's record says of its module. */
export interface GoAdvisory {
  /** Ours, since it becomes the name of a file. */
  id: string;
  module: string;
  affected: unknown[];
  packages: string[];
  namesFunctions: boolean;
}

export function advisoryOf(finding: FindingToJudge, index: number): GoAdvisory {
  const module = finding.package;
  const affected =
    record.safeParse(finding.record).data?.affected.filter((each) => each.package?.name === module) ?? [];
  const imports = affected.flatMap(({ ecosystem_specific }) => ecosystem_specific?.imports ?? []);
  const namesFunctions = imports.some(({ symbols }) => symbols?.length);
  return { id: `GO-0000-${index}`, module, affected, packages: imports.map(({ path }) => path), namesFunctions };
}

/** Writes the layout that govulncheck's `-db` takes, with these advisories alone. */
export async function writeDatabase(folder: string, advisories: GoAdvisory[]): Promise<void> {
  const modified = new Date(0).toISOString();
  const write = (path: string, value: unknown) => writeFile(join(folder, path), JSON.stringify(value));
  for (const name of ['index', 'ID']) await mkdir(join(folder, name), { recursive: true });
  const modules = [...new Set(advisories.map(({ module }) => module))].map((path) => ({
    path,
    vulns: advisories.filter(({ module }) => module === path).map(({ id }) => ({ id, modified })),
  }));
  await write('index/db.json', { modified });
  await write('index/modules.json', modules);
  for (const { id, affected } of advisories) await write(`ID/${id}.json`, { id, modified, affected });
}
