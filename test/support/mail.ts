import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import PostalMime from 'postal-mime';

/** A raw message as `{ to, from, subject, text, messageId, attachments: [{ filename, contentType, content }] }`. */
export async function parseMail(raw) {
  const { to, from, subject, text, messageId, attachments } = await PostalMime.parse(raw);
  return {
    to: to.map(({ address }) => address).join(),
    from: from.address,
    subject,
    text,
    messageId,
    attachments: attachments.map(({ filename, mimeType, content }) => ({
      filename,
      contentType: mimeType,
      content: Buffer.from(content),
    })),
  };
}

/** Runs the due jobs of a site without an SMTP server, and gives what it has sent, oldest first: all, or to one address. */
export async function sentMail(site, to) {
  await site.runDueJobs();
  const folder = join(site.home, 'mail');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.eml')) : [];
  const messages = await Promise.all(names.sort().map((name) => parseMail(readFileSync(join(folder, name)))));
  return messages.filter((message) => to === undefined || message.to === to);
}
