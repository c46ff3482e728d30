import type { AppIni } from '../app-ini.ts';
import { isLoopback, isOn } from './forge-address.ts';

export interface MailServer {
  host: string;
  port: number;
  tls: 'implicit' | 'starttls' | 'none';
  trustsAnyCertificate?: boolean;
  user?: string;
  password?: string;
  from?: string;
}

const PORTS: Record<string, number> = { smtp: 25, smtps: 465, 'smtp+starttls': 587 };

/** The SMTP server of the forge's `[mailer]`: undefined if it sends no mail, and the reason if we cannot send its way. */
export function readForgeMailer(ini: AppIni): MailServer | string | undefined {
  const get = (key: string): string | undefined => ini.get('mailer', key);
  if (!isOn(get('ENABLED'))) return undefined;
  // The forge still reads HOST, MAILER_TYPE, IS_TLS_ENABLED and SKIP_VERIFY.
  const [, oldHost, oldPort] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(get('HOST') ?? '') ?? [];
  const oldProtocol = get('IS_TLS_ENABLED') && (isOn(get('IS_TLS_ENABLED')) ? 'smtps' : 'smtp+starttls');
  const host = get('SMTP_ADDR') ?? oldHost;
  const port = Number(get('SMTP_PORT') ?? oldPort);
  const protocol =
    get('PROTOCOL') ??
    (get('MAILER_TYPE') === 'sendmail' ? 'sendmail' : oldProtocol) ??
    Object.keys(PORTS).find((name) => PORTS[name] === port) ??
    'smtps';
  // A sendmail program is named by a file that the forge's user can write, so we must not run it.
  if (!Object.hasOwn(PORTS, protocol) || !host || /[/\\]/.test(host)) return 'it uses no SMTP server with a port';
  if (isOn(get('USE_CLIENT_CERT'))) return 'it signs in with a client certificate';
  if (get('PASSWD_URI')) return 'its password is in a file of its own';
  const isPlain = protocol === 'smtp' || (protocol === 'smtp+starttls' && isLoopback(host) && !get('USER'));
  return {
    host,
    port: port || PORTS[protocol]!,
    tls: protocol === 'smtps' ? 'implicit' : isPlain ? 'none' : 'starttls',
    trustsAnyCertificate: isOn(get('FORCE_TRUST_SERVER_CERT') ?? get('SKIP_VERIFY')),
    user: get('USER'),
    password: get('PASSWD'),
    from: get('FROM') ?? get('USER'),
  };
}
