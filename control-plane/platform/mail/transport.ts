import { isIP, Socket } from 'node:net';
import { createTransport, type SendMailOptions } from 'nodemailer';
import type { MailServer } from '../../../plugin/install/mailer.ts';
import { MINUTE_MS, SECOND_MS } from '../core/clock.ts';
import { LoggableError } from '../core/log.ts';
import type { Services } from '../services.ts';
import type { Message } from './message.ts';

const ONE_ADDRESS = /^[^\s\p{Cc}<>,;"@]+@[^\s\p{Cc}<>,;"@]+$/u;

/** Another attempt would end the same way. */
export class MailRefused extends LoggableError {}

export async function transmit(
  { rootUrl, settings }: Services,
  server: MailServer,
  { to, subject, ...content }: Message,
  { uuid, created_at }: { uuid: string; created_at: Date },
  signal: AbortSignal,
): Promise<void> {
  if (!ONE_ADDRESS.test(to)) throw new MailRefused('the recipient is not one e-mail address');
  const { hostname } = new URL(rootUrl);
  const domain = isIP(hostname) || hostname.startsWith('[') ? 'localhost' : hostname;
  const mail: SendMailOptions = {
    ...content,
    subject: asSubject(subject),
    from: settings.FORGEWARD_MAIL_FROM ?? server.from ?? `Forgeward <forgeward@${domain}>`,
    to: { name: '', address: to },
    messageId: `<${uuid}@${domain}>`,
    date: created_at,
    headers: { 'Auto-Submitted': 'auto-generated' },
  };
  await sendBySmtp(server, mail, signal);
}

/** A reader would decode text that looks like an encoded word, unless it is itself encoded. */
function asSubject(text: string): string {
  if (!text.includes('=?')) return text;
  // Ten characters of any size fit the 75 that an encoded word may have.
  const pieces = text.replace(/[\r\n]+/g, ' ').match(/.{1,10}/gsu)!;
  return pieces.map((piece) => `=?UTF-8?B?${Buffer.from(piece).toString('base64')}?=`).join(' ');
}

async function sendBySmtp(server: MailServer, mail: SendMailOptions, signal: AbortSignal): Promise<void> {
  const { host, port, tls, trustsAnyCertificate, user, password } = server;
  // Our own, since nodemailer has no other way to be interrupted.
  const socket = new Socket();
  const transport = createTransport({
    host,
    port,
    socket,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls !== 'starttls',
    tls: { rejectUnauthorized: !trustsAnyCertificate },
    auth: user ? { user, pass: password } : undefined,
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
