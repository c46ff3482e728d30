// The entry point of the program that decides on a push.
import { readFileSync, writeSync } from 'node:fs';
import { type HookConfig, SIGNALS } from './config.ts';
import { hookPaths } from './home.ts';
import { checkAfterCrash, checkPush } from './pre-receive.ts';
import { currentPusher, currentRepository } from './push.ts';
import { eventsOf, type PushEvent } from './report/events.ts';
import { messageFor } from './report/message.ts';
import { appendEvents } from './spool/append.ts';

const STDIN = 0;
const LAUNCHER = 1;
const DEVELOPER = 2;

/** `signalsBeforeCrash` is given on the launcher's second try. */
async function main(config: HookConfig, signalsBeforeCrash: string | undefined): Promise<void> {
  const repository = currentRepository();
  const signal = (word: string): number => writeSync(LAUNCHER, `${word}\n`);
  const outcome =
    signalsBeforeCrash === undefined
      ? await checkPush(readFileSync(STDIN, 'latin1'), config, repository, () => signal(SIGNALS.suspect))
      : checkAfterCrash(config, repository, signalsBeforeCrash.includes(SIGNALS.suspect));

  const events = eventsOf(outcome, repository, currentPusher(), config.pin.version);
  let recorded: PushEvent[] = [];
  let fault = '';
  try {
    if (events.length) recorded = appendEvents(hookPaths(config.home).spool, events, config.spoolMaxEvents);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    fault = `\nForgeward could not record this (${code}). Ask the operator to run: forgeward doctor\n`;
  }
  const message =
    messageFor(
      outcome,
      repository,
      recorded.find(({ type }) => type === 'rejected'),
    ) + fault;
  signal(outcome.accepted ? SIGNALS.accepted : SIGNALS.rejected);
  if (message) writeSync(DEVELOPER, message);
}

// Node's own report of an error could quote scanned text. The launcher treats a missing verdict as a crash.
process.on('uncaughtException', () => process.exit(2));
void main(JSON.parse(process.argv[2]!) as HookConfig, process.argv[3]).then(() => process.exit(0));
