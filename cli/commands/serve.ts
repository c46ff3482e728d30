import { mkdirSync } from 'node:fs';
import type { Command } from 'commander';
import type { ServerSettings } from '../../control-plane/platform/core/settings.ts';
import { isRoot } from '../../plugin/host/accounts.ts';
import { messageOf } from '../../plugin/host/files.ts';
import { contextOf, defineCommand } from '../command.ts';
import { actAsServer } from '../services.ts';
import { watchSignals } from '../signals.ts';

async function giveUpRoot(home: string, settings: ServerSettings, named: string | undefined): Promise<void> {
  const { holdPrivilegedPorts } = await import('../../control-plane/platform/core/listen.ts');
  const { settleServerUser } = await import('../../control-plane/operations/setup/ownership.ts');
  try {
    mkdirSync(home, { recursive: true });
    for (const change of settleServerUser(home, settings, { named }).changes) console.error(change);
  } catch (cause) {
    throw new Error(`cannot give up root: ${messageOf(cause)}. Only "--user root" keeps it`, { cause });
  }
  await holdPrivilegedPorts([
    settings.FORGEWARD_LISTEN,
    settings.FORGEWARD_INTAKE_LISTEN,
    settings.FORGEWARD_METRICS_LISTEN,
  ]);
  await actAsServer(home, settings);
}

export function register(program: Command): void {
  const summary = 'run the control plane as the site root, until interrupted';
  defineCommand(program, 'serve', summary)
    .option(
      '--user <name>',
      "under root: the user to become (default: the one who has the server's files, or a new one, forgeward)",
    )
    .action(async ({ user }: { user?: string }, command: Command) => {
      const { home, settings } = contextOf(command);
      const untilSignal = watchSignals();
      const { startControlPlane } = await import('../control-plane.ts');
      if (isRoot() && user !== 'root') await giveUpRoot(home, settings.server, user);
      const controlPlane = await startControlPlane(home, settings.server);
      const { log, rootUrl } = controlPlane.services;
      const { standInWish } = await import('../../control-plane/events/intake/server.ts');
      standInWish(controlPlane.services).isWanted = true;
      try {
        const signalled = untilSignal();
        if (!settings.server.FORGEWARD_FORGE_URL) {
          log.warn(
            'No forge is configured: run "forgeward install --forge-config APP_INI", or set FORGEWARD_FORGE_URL',
          );
        }
        console.log(`Forgeward is serving ${rootUrl} on port ${settings.server.FORGEWARD_LISTEN.port}`);
        await signalled;
        log.info('Stopping when the requests in hand have finished');
      } finally {
        await controlPlane.stop();
      }
    });
}
