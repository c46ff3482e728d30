import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import type { ServerSettings } from '../../control-plane/platform/core/settings.ts';
import { shellWord } from '../../plugin/host/files.ts';
import { type Demo, demoGiteaFolder, startDemo } from '../../plugin/local/demo.ts';
import { instructionsFor, showPushes } from '../../plugin/local/tour.ts';
import { contextOf, defineCommand } from '../command.ts';
import { loadSettings, writeSettings } from '../settings.ts';
import { watchSignals } from '../signals.ts';

interface Access {
  base_url: string;
  token: string;
  partner_token: string;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

function printReadyLine({ gitea: { admin }, rootUrl, org }: Demo, access: Access): void {
  const forge = { forge_user: admin.user, forge_password: admin.password, forge_token: admin.token };
  console.log(JSON.stringify({ root_url: rootUrl, org, ...forge, ...access }));
}

async function printTour({ gitea: { admin }, rootUrl, org, engine, cloneUrl }: Demo, access: Access, home: string) {
  await showPushes(cloneUrl, console.log);
  console.log(`
Gitea is running at ${rootUrl} with push protection (${engine} engine).
The console is at ${rootUrl}/_app/
Sign in as ${admin.user} with the password ${admin.password}

Call the API:

    curl -H "Authorization: Bearer ${access.token}" ${access.base_url}/orgs/${org}

Or as a reseller:

    curl -H "Authorization: Bearer ${access.partner_token}" ${access.base_url}/partner/me

Try your own push from another terminal:

${instructionsFor(cloneUrl)}

Other commands, such as "forgeward override", reach this demo with --home ${shellWord(home)}
Press Ctrl-C to stop. The next run keeps the data.`);
}

/** The demo's default home is its own, so that it never touches a real install. */
function demoContextOf(command: Command): ReturnType<typeof contextOf> {
  const { home: usualHome, homeIsDefault } = contextOf(command);
  if (homeIsDefault) command.setOptionValue('home', `${usualHome}-demo`);
  const context = contextOf(command);
  if (loadSettings(context.home, {}).server.FORGEWARD_FORGE_URL && !existsSync(demoGiteaFolder(context.home))) {
    throw new Error(`${context.home} serves a real forge: give the demo another --home`);
  }
  return context;
}

/** Saved in the home too, where other commands find them. */
function settleAddresses(home: string, { rootUrl, gitea, intakeListen }: Demo): ServerSettings {
  const addresses = {
    FORGEWARD_LISTEN: rootUrl.replace('http://', ''),
    FORGEWARD_ROOT_URL: rootUrl,
    FORGEWARD_FORGE_URL: gitea.url,
    FORGEWARD_INTAKE_LISTEN: intakeListen ?? '',
  };
  writeSettings(home, addresses);
  return { ...loadSettings(home, { ...process.env, ...addresses }).server, FORGEWARD_FORGE_TOKEN: undefined };
}

export function register(program: Command): void {
  defineCommand(program, 'demo', 'run a protected Gitea and the control plane on this machine, until interrupted')
    .option('--port <number>', 'the port on 127.0.0.1; 0 takes any free one', parsePort, 3000)
    .option('--json', 'print only one line of JSON, when ready')
    .action(async ({ port, json }: { port: number; json?: boolean }, command: Command) => {
      const { home, settings } = demoContextOf(command);
      const untilSignal = watchSignals();
      const report = (step: string): void => console.error(`${step}...`);
      const demo = await startDemo({ home, settings: settings.hook, port, report });
      let stopControlPlane: (() => Promise<void>) | undefined;
      try {
        report('Starting the control plane');
        const [{ startControlPlane }, { demoTokens, ensureDemoHook, ensureDemoServiceAccount }, { API_PATH }] =
          await Promise.all([
            import('../control-plane.ts'),
            import('../../control-plane/operations/setup/demo.ts'),
            import('../../control-plane/platform/services.ts'),
          ]);
        const serverSettings = settleAddresses(home, demo);
        await ensureDemoServiceAccount(home, serverSettings, demo.gitea);
        const controlPlane = await startControlPlane(home, serverSettings);
        stopControlPlane = () => controlPlane.stop();
        await ensureDemoHook(controlPlane.services);

        const access = { base_url: demo.rootUrl + API_PATH, ...(await demoTokens(controlPlane.services, demo.gitea)) };
        const signalled = untilSignal().then(() => true);
        if (json) printReadyLine(demo, access);
        else await printTour(demo, access, home);
        if (!(await Promise.race([signalled, demo.gitea.ended]))) {
          throw new Error(`Gitea stopped by itself; see ${demo.gitea.logFile}`);
        }
      } finally {
        await stopControlPlane?.();
        await demo.gitea.stop();
      }
    });
}
