// The forge's list of allowed hosts knows no ports, and holds for every user's webhooks. But a webhook may always dial
// the address and port of the webhooks' proxy, so the intake is named as that.
import { AppIni } from '../app-ini.ts';
import { isLoopback, isOn } from '../install/forge-address.ts';

const SECTION = 'webhook';
const ALLOWED = 'ALLOWED_HOST_LIST';

const entriesOf = (list = ''): string[] => list.split(',').flatMap((entry) => entry.trim() || []);
const allowedHosts = (ini: AppIni): string[] =>
  entriesOf(ini.get(SECTION, ALLOWED) ?? ini.get('security', ALLOWED) ?? 'external');
const hostOf = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, '');

/** The forge compares ports as text, so a usual one is written out too. */
function addressOf(url: string): string {
  const { protocol, hostname, port } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

function isHostAllowed(ini: AppIni, host: string): boolean {
  const covering = [host, '*', ...(isLoopback(host) ? ['loopback'] : [])];
  return allowedHosts(ini).some((entry) => covering.includes(entry.toLowerCase()));
}

export function reachesIntake(ini: AppIni, intakeUrl: string): boolean {
  const proxy = ini.get(SECTION, 'PROXY_URL') ?? '';
  return isHostAllowed(ini, hostOf(intakeUrl)) || (URL.canParse(proxy) && addressOf(proxy) === addressOf(intakeUrl));
}

/** The proxy that the operator's webhooks use, and for which hosts. */
function ownProxy(ini: AppIni): { url: string; hosts: string[]; isGeneral: boolean } | undefined {
  const isGeneral = !ini.get(SECTION, 'PROXY_URL');
  const section = isGeneral ? 'proxy' : SECTION;
  const [url, hosts] = [ini.get(section, 'PROXY_URL'), entriesOf(ini.get(section, 'PROXY_HOSTS'))];
  if (!url || hosts.length === 0 || (isGeneral && !isOn(ini.get(section, 'PROXY_ENABLED')))) return undefined;
  return { url, hosts, isGeneral };
}

/** The entries of the list that are there for the intake's sake. */
function addedHosts(hosts: string[], isGeneral: boolean, intakeUrl: string): string[] {
  const patterns = hosts.map((host) => host.replace(/\*+/g, '*'));
  // The forge asks a webhooks' proxy only for hosts that the list names, and [proxy] for any.
  if (isGeneral) return patterns;
  // Then every port of the intake's address is asked of the intake, which refuses.
  return patterns.includes('*') ? [hostOf(intakeUrl)] : [];
}

/** Undoes `openWayToIntake`, and keeps whatever the operator has added to the list since. */
export function closeWayToIntake(ini: AppIni, intakeUrl: string): void {
  for (const key of ['PROXY_URL', 'PROXY_HOSTS']) ini.release(SECTION, key);
  const original = new AppIni(ini.toBuffer());
  original.release(SECTION, ALLOWED);
  if (original.toBuffer().equals(ini.toBuffer())) return;
  const own = ownProxy(ini);
  const ours = [hostOf(intakeUrl), ...(own ? addedHosts(own.hosts, own.isGeneral, intakeUrl) : [])];
  const before = allowedHosts(original);
  const rest = allowedHosts(ini).filter((entry) => before.includes(entry) || !ours.includes(entry));
  if (rest.join() === before.join()) ini.release(SECTION, ALLOWED);
  else ini.update(SECTION, ALLOWED, rest.join(','));
}

/** Gives the operator's own proxy, without credentials, if the intake must pass other requests on to it. */
export function openWayToIntake(ini: AppIni, intakeUrl: string): string | undefined {
  closeWayToIntake(ini, intakeUrl);
  if (isHostAllowed(ini, hostOf(intakeUrl))) return undefined;
  const own = ownProxy(ini);
  const { protocol } = new URL(intakeUrl);
  if (!own) {
    ini.claim(SECTION, 'PROXY_URL', `${protocol}//${addressOf(intakeUrl)}`);
    if (ini.get(SECTION, 'PROXY_HOSTS')) ini.claim(SECTION, 'PROXY_HOSTS', 'none.invalid');
    return undefined;
  }
  if (!/^https?:\/\//.test(own.url) || !URL.canParse(own.url)) {
    throw new Error(
      `the forge's webhooks use a proxy that is not HTTP: allow ${hostOf(intakeUrl)} in [webhook] ${ALLOWED} yourself`,
    );
  }
  // On the list, an address or a word of the forge's own would also let other names be dialled directly.
  const unlistable = own.hosts.find(
    (host) => !/^(\*+|(?!(private|loopback|external)$)(?=.*[a-z])[\w.*-]+)$/i.test(host),
  );
  if (own.isGeneral && unlistable) {
    throw new Error(
      `[proxy] PROXY_HOSTS has ${unlistable}: give the forge's webhooks their proxy in [webhook], and install again`,
    );
  }
  const { username, password, origin } = new URL(own.url);
  ini.claim(SECTION, 'PROXY_URL', `${protocol}//${username && `${username}:${password}@`}${addressOf(intakeUrl)}`);
  // With any port and in any letter case, as the list will let them through.
  const anyCase = (host: string): string =>
    host.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  if (own.isGeneral)
    ini.claim(
      SECTION,
      'PROXY_HOSTS',
      own.hosts
        .map(anyCase)
        .flatMap((host) => [host, `${host}:*`])
        .join(','),
    );
  const added = addedHosts(own.hosts, own.isGeneral, intakeUrl);
  if (added.length) ini.claim(SECTION, ALLOWED, [...new Set([...allowedHosts(ini), ...added])].join(','));
  return origin;
}
