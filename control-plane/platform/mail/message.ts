import type { Keyring } from '../core/keyring.ts';

const PURPOSE = 'mail';

export interface Attachment {
  filename: string;
  content: string | Buffer;
  /** Default: by the file's name. */
  contentType?: string;
}

export interface Message {
  /** One address, without a name. */
  to: string;
  subject: string;
  text: string;
  attachments?: Attachment[];
}

/** A message may hold an invitation, which is a credential. */
export function encryptMessage(keyring: Keyring, { to, subject, text, attachments = [] }: Message): string {
  const encoded = attachments.map(({ filename, contentType, content }) => ({
    filename,
    contentType,
    content: Buffer.from(content).toString('base64'),
  }));
  return keyring.encrypt(PURPOSE, JSON.stringify({ to, subject, text, attachments: encoded }));
}

export function decryptMessage(keyring: Keyring, encrypted: string): Message {
  const stored = JSON.parse(keyring.decrypt(PURPOSE, encrypted)) as Required<Message>;
  const attachments = stored.attachments.map((each) => ({
    ...each,
    content: Buffer.from(each.content as string, 'base64'),
  }));
  return { ...stored, attachments };
}
