import PostalMime from 'postal-mime';
import { decryptMessage } from '../../control-plane/platform/mail/message.ts';
import { mailMessages } from '../../control-plane/platform/tables.ts';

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

/** Runs the due jobs of a site without an SMTP server, and gives the mail that it holds, oldest first: all, or to one address. */
export async function sentMail(site, to) {
  await site.runDueJobs();
  const { db, keyring } = site.services;
  const rows = await db.of(mailMessages).findAll({ status: 'queued' }, { order: [['id', 'ASC']] });
  const messages = rows.map((row) => decryptMessage(keyring, row.encrypted_content));
  return messages.filter((message) => to === undefined || message.to === to);
}
