import type { Command } from 'commander';
import type { Imported } from '../../control-plane/advisories/service.ts';
import { defineCommand } from '../command.ts';
import { withServices } from '../services.ts';

export function register(program: Command): void {
  const advisories = defineCommand(program, 'advisories', 'manage the advisories that scans match against');

  defineCommand(advisories, 'import', 'add OSV records (a folder, a zip or one file) or EPSS scores (CSV)')
    .argument('<source...>', 'a path, or an http or https address')
    .action((sources: string[], _options: unknown, command: Command) =>
      withServices(command, async (services) => {
        const { importSource, nameOfSource } = await import('../../control-plane/advisories/service.ts');
        for (const source of sources)
          console.log(
            `${nameOfSource(source)}: ${describe(await importSource(services, source, { actor: 'operator:cli' }))}`,
          );
      }),
    );

  defineCommand(advisories, 'status', 'show which ecosystems have advisories; exit 1 if none has')
    .option('--json', 'print JSON')
    .action(({ json }: { json?: boolean }, command: Command) =>
      withServices(command, async (services) => {
        const { advisoryDatabase } = await import('../../control-plane/advisories/store.ts');
        const { ecosystems, version } = await advisoryDatabase(services);
        if (json) console.log(JSON.stringify({ ecosystems, db_version: version }));
        else if (version) console.log(`Advisories for ${ecosystems.join(', ')}; last changed ${version.toISOString()}`);
        else
          console.log('There are no advisories, so dependency and image scans fail: run "forgeward advisories import"');
        if (!version) process.exitCode = 1;
      }),
    );
}

function describe(imported: Imported): string {
  if (imported.kind === 'epss') return `${imported.scores} EPSS scores`;
  const { records, added, updated, ecosystems } = imported;
  return `${records} advisories (${added} new, ${updated} updated) for ${ecosystems.join(', ') || 'no ecosystem'}`;
}
