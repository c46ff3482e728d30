import { mkdir, rename, writeFile } from 'node:fs/promises';
import { isIP, Socket } from 'node:net';
import { join } from 'node:path';
import { createTransport, type SendMailOptions } from 'nodemailer';
import { rangeMatcher } from '../core/address-ranges.ts';
import { MINUTE_MS, SECOND_MS } from '../core/clock.ts';
import { LoggableError } from '../core/log.ts';
import type { Services } from '../services.ts';
import type { Message } from './message.ts';

const ONE_ADDRESS = /^[^\s\p{Cc}<>,;"@]+@[^\s\p{Cc}<>,;"@]+$/u;
const isLoopback = rangeMatcher(['127.0.0.0/8', '::1']);

/** Another attempt would end the same way. */
export class MailRefused extends LoggableError {}

/** Hands a message to the SMTP server, or without one writes it to the home directory. */
export async function transmit(
  { home, rootUrl, settings }: Services,
  { to, ...content }: Message,
  { uuid, created_at }: { uuid: string; created_at: Date },
  signal: AbortSignal,
): Promise<void> {
  if (!ONE_ADDRESS.test(to)) throw new MailRefused('the recipient is not one e-mail address');
  const { hostname } = new URL(rootUrl);
  const domain = isIP(withoutBrackets(hostname)) ? 'localhost' : hostname;
  const mail: SendMailOptions = {
    ...content,
    from: settings.FORGEWARD_MAIL_FROM ?? `Forgeward <forgeward@${domain}>`,
    to: { name: '', address: to },
    messageId: `<${uuid}@${domain}>`,
    date: created_at,
    headers: { 'Auto-Submitted': 'auto-generated' },
  };
  if (settings.FORGEWARD_SMTP_URL) return sendBySmtp(new URL(settings.FORGEWARD_SMTP_URL), mail, signal);
  await writeToFolder(join(home, 'mail'), `${created_at.toISOString().replace(/[-:]/g, '')}-${uuid}.eml`, mail);
}

async function writeToFolder(folder: string, name: string, mail: SendMailOptions): Promise<void> {
  const { message } = await createTransport({ streamTransport: true, buffer: true, newline: 'windows' }).sendMail(mail);
  const staged = join(folder, `.${name}.tmp`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(staged, message, { mode: 0o600, flush: true });
  await rename(staged, join(folder, name));
}

async function sendBySmtp(url: URL, mail: SendMailOptions, signal: AbortSignal): Promise<void> {
  const host = withoutBrackets(url.hostname);
  const secure = url.protocol === 'smtps:';
  const usualTls = host === 'localhost' || isLoopback(host) ? 'off' : 'on';
  const needsStartTls = !secure && (url.searchParams.get('tls') ?? usualTls) === 'on';
  // Our own, since nodemailer has no other way to be interrupted.
  const socket = new Socket();
  const transport = createTransport({
    host,
    port: Number(url.port || (secure ? 465 : 587)),
    socket,
    secure,
    requireTLS: needsStartTls,
    ignoreTLS: !needsStartTls,
    auth: url.username ? { user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) } : undefined,
    connectionTimeout: 30 * SECOND_MS,
    socketTimeout: 2 * MINUTE_MS,
  });
  signal.throwIfAborted();
  try {
    await new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      transport.sendMail(mail).then(resolve, reject);
    });
  } catch (error) {
    socket.destroy();
    throw explained(error as SmtpError);
  }
}

interface SmtpError extends Error {
  code?: string;
  command?: string;
  responseCode?: number;
}

/** A server's own words quote the recipient, so only its code is kept. */
function explained({ code, command = '', responseCode, message }: SmtpError): LoggableError {
  // Until the server has answered, nothing in an error is about the message.
  if (!responseCode)
    return new LoggableError(`the mail server could not be used: ${command === 'CONN' ? message : code}`);
  const detail = `the mail server answered ${responseCode} to ${command}`;
  // A refused sign-in or sender is the operator's to mend, and the message waits for that.
  const isFinal = responseCode >= 500 && responseCode !== 530 && ['RCPT TO', 'DATA'].includes(command);
  return isFinal ? new MailRefused(detail) : new LoggableError(detail);
}

function withoutBrackets(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, '');
}
