import { type Command, InvalidArgumentError } from 'commander';
import { shellWord } from '../../plugin/host/files.ts';
import { type Demo, startDemo } from '../../plugin/local/demo.ts';
import { instructionsFor, showPushes } from '../../plugin/local/tour.ts';
import { contextOf, defineCommand } from '../command.ts';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

function printReadyLine({ gitea: { url, admin }, org }: Demo): void {
  const forge = { forge_user: admin.user, forge_password: admin.password, forge_token: admin.token };
  console.log(JSON.stringify({ root_url: url, org, ...forge }));
}

function printTour({ gitea: { url, admin }, engine, cloneUrl }: Demo, home: string): void {
  showPushes(cloneUrl, console.log);
  console.log(`
Gitea is running at ${url} with push protection (${engine} engine).
Sign in as ${admin.user} with the password ${admin.password}

Try your own push from another terminal:

${instructionsFor(cloneUrl)}

Other commands, such as "forgeward override", reach this demo with --home ${shellWord(home)}
Press Ctrl-C to stop. The next run keeps the data.`);
}

/** The demo's default home is its own, so that it never touches a real install. */
function demoContextOf(command: Command): ReturnType<typeof contextOf> {
  const { home, homeIsDefault } = contextOf(command);
  if (homeIsDefault) command.setOptionValue('home', `${home}-demo`);
  return contextOf(command);
}

export function register(program: Command): void {
  defineCommand(program, 'demo', 'run a protected Gitea on this machine, until interrupted')
    .option('--port <number>', 'the port on 127.0.0.1; 0 takes any free one', parsePort, 3000)
    .option('--json', 'print only one line of JSON, when ready')
    .action(async ({ port, json }: { port: number; json?: boolean }, command: Command) => {
      const { home, settings } = demoContextOf(command);
      let demo: Demo | undefined;
      let isStopping = false;
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
        process.on(signal, () => {
          // Exiting ends a Gitea that is still starting.
          if (!demo || isStopping) process.exit(130);
          isStopping = true;
          void demo.gitea.stop();
        });
      }

      demo = await startDemo({ home, settings: settings.hook, port, report: (step) => console.error(`${step}...`) });
      try {
        if (json) printReadyLine(demo);
        else printTour(demo, home);
        await demo.gitea.ended;
        if (!isStopping) throw new Error(`Gitea stopped by itself; see ${demo.gitea.logFile}`);
      } finally {
        await demo.gitea.stop();
      }
    });
}
