import { once } from 'node:events';
import type { Server } from 'node:http';

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'this host has no such address',
  ENOTFOUND: 'there is no such host',
};

export async function listen(
  server: Server,
  { host, port }: { host: string; port: number },
  setting: string,
): Promise<void> {
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    const reason = LISTEN_FAILURES[code] ?? message;
    throw new Error(`cannot listen on ${host}:${port}: ${reason}. Set ${setting} to another address`, { cause });
  }
}
