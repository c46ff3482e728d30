import { shellWord } from '../../../plugin/host/files.ts';
import { type ForgeAddress, hasProxyInFront, isLoopback, localUrlOf } from '../../../plugin/install/forge-address.ts';
import type { ServerSettings } from '../../platform/core/settings.ts';

/** Clients go to the forge's own port, so we take that over and every clone address stays as it is. */
function takingOverItsPort(home: string, { listen, rootUrl }: ForgeAddress): string[] {
  const moved = listen.port === 3001 ? 3002 : 3001;
  const ini = `In app.ini, set [server] PROTOCOL = http, HTTP_ADDR = 127.0.0.1, HTTP_PORT = ${moved}, LOCAL_ROOT_URL = http://127.0.0.1:${moved}/ and ROOT_URL = ${rootUrl}/, and restart the forge.`;
  const env = `In ${home}/forgeward.env, set FORGEWARD_FORGE_URL=http://127.0.0.1:${moved}`;
  if (rootUrl.startsWith('https:')) {
    return [
      ini,
      `${env} and FORGEWARD_ROOT_URL=${rootUrl}.`,
      `Forgeward speaks plain HTTP: put a proxy for TLS at ${rootUrl}, lead it to FORGEWARD_LISTEN, and name it in FORGEWARD_TRUSTED_PROXIES.`,
    ];
  }
  const host = listen.host.includes(':') ? `[${listen.host}]` : listen.host;
  return [ini, `${env}, FORGEWARD_LISTEN=${host}:${listen.port} and FORGEWARD_ROOT_URL=${rootUrl}.`];
}

function behindItsProxy(home: string, settings: ServerSettings, forge: ForgeAddress): string[] {
  const ours = localUrlOf(settings.FORGEWARD_LISTEN);
  const isDirect = !hasProxyInFront({ ...forge, url: ours, listen: settings.FORGEWARD_LISTEN });
  const steps = [
    !isDirect &&
      `Lead the proxy at ${forge.rootUrl} to ${ours} and no longer to the forge. It must pass Host, X-Forwarded-For and X-Forwarded-Proto.`,
    !isDirect &&
      settings.FORGEWARD_TRUSTED_PROXIES.length === 0 &&
      `In ${home}/forgeward.env, set FORGEWARD_TRUSTED_PROXIES to that proxy's address.`,
    !isLoopback(forge.listen.host) &&
      'In app.ini, set [server] HTTP_ADDR = 127.0.0.1 and restart the forge, so that nobody reaches it around Forgeward.',
  ];
  return steps.filter((step) => step !== false);
}

/** What the operator must do for clients to come through us. We do none of it, since each step interrupts service. */
export function nextSteps(home: string, settings: ServerSettings, forge: ForgeAddress, hasUnit = false): string[] {
  const serve = hasUnit
    ? 'Run "systemctl daemon-reload", "systemctl enable forgeward" and "systemctl restart forgeward".'
    : `Run "forgeward serve --home ${shellWord(home)}" as a service: --systemd writes its unit (see docs/serving.md).`;
  const steps = hasProxyInFront(forge)
    ? [serve, ...behindItsProxy(home, settings, forge)]
    : [...takingOverItsPort(home, forge), serve];
  return [...steps, `Check it with "forgeward doctor --home ${shellWord(home)}".`];
}
