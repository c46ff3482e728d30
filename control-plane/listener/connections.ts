import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** Knows which connections have work in hand, so that a stop can let a push finish and need not wait for the rest. */
export class Connections {
  readonly #busy = new Map<Duplex, number>();
  readonly #endless = new WeakSet<Duplex>();
  #isStopping = false;

  constructor(private readonly server: Server) {
    server.on('connection', (socket: Socket) => {
      this.#busy.set(socket, 0);
      socket.once('close', () => this.#busy.delete(socket));
    });
  }

  track(socket: Socket, response: ServerResponse): void {
    this.#busy.set(socket, (this.#busy.get(socket) ?? 0) + 1);
    response.once('close', () => {
      const count = this.#busy.get(socket);
      if (count === undefined) return;
      this.#busy.set(socket, count - 1);
      if (this.#isStopping && count === 1) socket.destroySoon();
    });
  }

  /** For an event stream: it never finishes, and its client connects again by itself. */
  markEndless(socket: Duplex): void {
    this.#endless.add(socket);
  }

  async stop(graceMs: number): Promise<void> {
    this.#isStopping = true;
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const [socket, count] of this.#busy) if (count === 0 || this.#endless.has(socket)) socket.destroy();
    const deadline = setTimeout(() => this.#busy.forEach((_count, socket) => socket.destroy()), graceMs);
    await closed;
    clearTimeout(deadline);
  }
}
