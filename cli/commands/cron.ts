import type { Command } from 'commander';
import { defineCommand } from '../command.ts';
import { withServices } from '../services.ts';
import { watchSignals } from '../signals.ts';

export function register(program: Command): void {
  const summary = 'run the scheduled jobs in a process of their own, until SIGINT or SIGTERM';
  defineCommand(program, 'cron', summary).action(async (_options: object, command: Command) => {
    const untilSignal = watchSignals();
    const { startScheduler } = await import('../../cron/scheduler.ts');
    await withServices(command, async (services) => {
      const scheduler = await startScheduler(services);
      const stopped = untilSignal();
      services.log.info('the scheduler is running');
      await stopped;
      await scheduler.stop();
    });
  });
}
