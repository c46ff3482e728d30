// Which SMTP server takes our mail: the one in the settings, or else the forge's own, as `install` found it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { replaceFile } from '../../../hooks/files.ts';
import { readIfPresent } from '../../../plugin/host/files.ts';
import { isLoopback } from '../../../plugin/install/forge-address.ts';
import type { MailServer } from '../../../plugin/install/mailer.ts';
import type { Keyring } from '../core/keyring.ts';
import type { Services } from '../services.ts';

const PURPOSE = 'mail server';

export const mailOutcome = z
  .enum(['queued', 'no_server'])
  .describe('With no_server nothing is sent: the mail waits, encrypted, until the operator sets an SMTP server');

const fileIn = (keyring: Keyring): string => join(keyring.folder, 'mail-server');

function storedText(keyring: Keyring): string | undefined {
  const stored = readIfPresent(fileIn(keyring));
  return stored && keyring.decrypt(PURPOSE, stored);
}

/** Whether that changed anything. */
export function storeForgeMailer(keyring: Keyring, server: MailServer | undefined): boolean {
  const text = server && JSON.stringify(server);
  if (text === storedText(keyring)) return false;
  if (text) replaceFile(fileIn(keyring), keyring.encryptForFile(PURPOSE, text), 0o600);
  else rmSync(fileIn(keyring));
  return true;
}

function serverAt(url: URL): MailServer {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const isImplicit = url.protocol === 'smtps:';
  const wantsTls = (url.searchParams.get('tls') ?? (isLoopback(host) ? 'off' : 'on')) === 'on';
  return {
    host,
    port: Number(url.port || (isImplicit ? 465 : 587)),
    tls: isImplicit ? 'implicit' : wantsTls ? 'starttls' : 'none',
    user: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password),
  };
}

export function mailServerOf({ settings, keyring }: Services): MailServer | undefined {
  if (settings.FORGEWARD_SMTP_URL) return serverAt(new URL(settings.FORGEWARD_SMTP_URL));
  const text = storedText(keyring);
  return text ? (JSON.parse(text) as MailServer) : undefined;
}

/** What becomes of a message that is queued now. */
export function outcomeOfMail(services: Services): z.output<typeof mailOutcome> {
  return mailServerOf(services) ? 'queued' : 'no_server';
}
