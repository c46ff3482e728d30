import type { Command } from 'commander';
import { contextOf, defineCommand } from '../command.ts';
import { watchSignals } from '../signals.ts';

export function register(program: Command): void {
  const summary = 'run the control plane as the site root, until interrupted';
  defineCommand(program, 'serve', summary).action(async (_options: object, command: Command) => {
    const { home, settings } = contextOf(command);
    const untilSignal = watchSignals();
    const { startControlPlane } = await import('../control-plane.ts');
    const controlPlane = await startControlPlane(home, settings.server);
    const { log, rootUrl } = controlPlane.services;
    try {
      const signalled = untilSignal();
      if (!settings.server.FORGEWARD_FORGE_URL) {
        log.warn('No forge is configured: run "forgeward install --forge-config APP_INI", or set FORGEWARD_FORGE_URL');
      }
      console.log(`Forgeward is serving ${rootUrl} on port ${settings.server.FORGEWARD_LISTEN.port}`);
      await signalled;
      log.info('Stopping when the requests in hand have finished');
    } finally {
      await controlPlane.stop();
    }
  });
}
