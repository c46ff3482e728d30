// Format version 1 wrote unsent mail to `mail/` in clear.
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '../../../plugin/host/files.ts';
import { queueMail } from '../../platform/mail/service.ts';
import type { Services } from '../../platform/services.ts';
import { findLink, topicOf } from './links.ts';

/** Moves each message whose link still works into the encrypted queue. The others hold no credential, and stay. */
export async function encryptStoredLinks(services: Services): Promise<void> {
  const folder = join(services.home, 'mail');
  const names = namesIn(folder).filter((name) => name.endsWith('.eml'));
  if (names.length === 0 || services.db.isHeld) return;
  const { default: PostalMime } = await import('postal-mime');
  for (const name of names) {
    const {
      to: [recipient] = [],
      subject = '',
      text = '',
    } = await PostalMime.parse(await readFile(join(folder, name)));
    const [, kind, secret] = /\/_app\/(invitations|billing)\/([\da-f]{64})$/m.exec(text) ?? [];
    const link = secret && (await findLink(services, kind === 'billing' ? 'billing' : 'invitation', secret));
    if (!link || !recipient?.address) continue;
    await queueMail(services, { to: recipient.address, subject, text, topic: topicOf(link), once: name });
    await services.db.flush();
    await rm(join(folder, name));
  }
}
