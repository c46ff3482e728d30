import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';

interface Address {
  host: string;
  port: number;
}

const FIRST_OPEN_PORT = 1024;
const held = new Map<Address, { holder: Server; waiting: Socket[] }>();

/** Binds the ports that only root may, for `listen` to take later. If that fails, `listen` will say why. */
export async function holdPrivilegedPorts(addresses: (Address | undefined)[]): Promise<void> {
  for (const address of addresses) {
    if (!address || address.port >= FIRST_OPEN_PORT) continue;
    const waiting: Socket[] = [];
    const holder = createServer({ pauseOnConnect: true }, (socket) =>
      waiting.push(socket.on('error', () => {}).unref()),
    );
    await once(holder.listen(address).unref(), 'listening').then(
      () => held.set(address, { holder, waiting }),
      () => {},
    );
  }
}

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'this host has no such address',
  ENOTFOUND: 'there is no such host',
};

export async function listen(server: Server, address: Address, setting: string): Promise<void> {
  const { host, port } = address;
  const { holder, waiting = [] } = held.get(address) ?? {};
  held.delete(address);
  try {
    await once(holder ? server.listen(holder).ref() : server.listen({ host, port }), 'listening');
    for (const socket of waiting) server.emit('connection', socket.resume());
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    const reason = LISTEN_FAILURES[code] ?? message;
    throw new Error(`cannot listen on ${host}:${port}: ${reason}. Set ${setting} to another address`, { cause });
  }
}
