import type { Server, ServerResponse } from 'node:http';
import { Server as NetServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** At a stop, a connection that was in use this recently may have a request on its way, and is given time for it. */
const LINGER_MS = 250;
/** Node's default length of the queue of connections that it has yet to accept. */
const BACKLOG = 511;

interface Use {
  responses: Set<ServerResponse>;
  idleSince: number;
  isTunnel?: boolean;
}

/** Knows which connections have work in hand, so that a stop can let a push finish and need not wait for the rest. */
export class Connections {
  readonly #open = new Map<Duplex, Use>();
  readonly #endless = new WeakSet<Duplex>();
  #accepted = 0;
  #isStopping = false;

  constructor(private readonly server: Server) {
    server.on('connection', (socket: Socket) => {
      this.#accepted++;
      this.#open.set(socket, { responses: new Set(), idleSince: performance.now() });
      socket.once('close', () => this.#open.delete(socket));
    });
  }

  track(socket: Socket, response: ServerResponse): void {
    const use = this.#open.get(socket);
    if (!use) return;
    use.responses.add(response);
    if (this.#isStopping) response.shouldKeepAlive = false;
    response.once('close', () => {
      use.responses.delete(response);
      use.idleSince = performance.now();
      if (this.#isStopping) this.#closeOnceQuiet(socket, use);
    });
  }

  /** For an event stream: it never finishes, and its client connects again by itself. */
  markEndless(socket: Duplex): void {
    this.#endless.add(socket);
  }

  /** For a tunnel, which has no response to watch. A stop waits for it. */
  markBusy(socket: Duplex): void {
    const use = this.#open.get(socket);
    if (use) use.isTunnel = true;
  }

  async stop(graceMs: number): Promise<void> {
    // A client that is told "Connection: close" sends nothing more on it, so that no request crosses our closing it.
    this.#isStopping = true;
    for (const { responses } of this.#open.values()) {
      for (const response of responses) if (!response.headersSent) response.shouldKeepAlive = false;
    }
    await this.#acceptQueued();
    // The HTTP server's own `close` would cut every idle connection at once.
    const closed = new Promise((resolve) => NetServer.prototype.close.call(this.server, resolve));
    for (const [socket, use] of this.#open) {
      if (this.#endless.has(socket)) socket.destroy();
      else if (!use.isTunnel) this.#closeOnceQuiet(socket, use);
    }
    const deadline = setTimeout(() => this.#open.forEach((_use, socket) => socket.destroy()), graceMs);
    await closed;
    clearTimeout(deadline);
    this.server.close();
  }

  /** Closing the port would reset them, and Node accepts one in each turn. */
  async #acceptQueued(): Promise<void> {
    const most = this.#accepted + BACKLOG;
    for (let before = -1; before < this.#accepted && this.#accepted < most; ) {
      before = this.#accepted;
      await nextTurn();
      await nextTurn();
    }
  }

  #closeOnceQuiet(socket: Duplex, use: Use): void {
    const { idleSince } = use;
    const close = (): unknown => use.responses.size === 0 && use.idleSince === idleSince && socket.destroy();
    // Timers run before waiting input is read, and immediates after.
    setTimeout(() => setImmediate(close), Math.max(0, idleSince + LINGER_MS - performance.now())).unref();
  }
}
