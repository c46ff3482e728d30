import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { Log } from '../core/log.ts';
import { WINDOW_MS } from './windows.ts';

/** The longest that a request waits for Valkey. Only those under way when it stops answering wait at all. */
const ANSWER_MS = 500;
const CONNECT_MS = 2000;
const SILENCE_MS = 5000;
const PROBE_EVERY_MS = 1000;
const KEY_PREFIX = 'forgeward:limit:';

/** A script, so that no key is ever left without an end. Its time is Valkey's, whatever the replicas' clocks say. */
const COUNT_SCRIPT = `
local count = redis.call('INCR', KEYS[1])
local left = redis.call('PTTL', KEYS[1])
if left < 0 then
  left = ${WINDOW_MS}
  redis.call('PEXPIRE', KEYS[1], left)
end
return {count, left}`;

const REASONS: [RegExp, string][] = [
  [/ECONNREFUSED/, 'nothing listens there'],
  [/ENOTFOUND|EAI_AGAIN/, 'its name could not be looked up'],
  [/WRONGPASS|NOAUTH|invalid password/, 'it refused the user or the password'],
  [/NOPERM/, 'the user may not count there'],
  [/READONLY/, 'it is a read-only replica'],
  [/\bOOM\b|MISCONF/, 'it is out of memory or disk'],
  [/MOVED|CLUSTERDOWN/, 'it is a cluster, which is not supported'],
  [/CERT|certificate/, 'its certificate is not trusted'],
  [/ETIMEDOUT|timed out|timeout/i, 'it did not answer in time'],
];

/** In words of our own, since an error may quote the command that held the password. */
function reasonOf(error: unknown): string | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  return REASONS.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1];
}

/** Timers run before waiting input is read, so the client's own time limit would blame Valkey when we were busy. */
function inTime<Answer>(asked: Promise<Answer>, limitMs = ANSWER_MS): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => setImmediate(() => reject(new Error('timed out'))), limitMs);
    void asked.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function connect(url: string): Redis {
  const { protocol, hostname, port, username, password, pathname } = new URL(url);
  return new Redis({
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 6379),
    username: decodeURIComponent(username) || undefined,
    password: decodeURIComponent(password) || undefined,
    db: Number(pathname.slice(1)),
    // Node names the server to a TLS proxy only when told to.
    tls: protocol === 'rediss:' ? { servername: /^[\d.]+$|^\[/.test(hostname) ? undefined : hostname } : undefined,
    protocol: 2,
    lazyConnect: true,
    disableClientInfo: true,
    // The probe is the check, and needs no right to INFO.
    enableReadyCheck: false,
    // A count that cannot be sent now is made in memory, and must not be sent later too.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    connectTimeout: CONNECT_MS,
    // A host that has vanished closes no connection.
    socketTimeout: SILENCE_MS,
    disconnectTimeout: 0,
    retryStrategy: () => PROBE_EVERY_MS / 2,
    // After a failover its name leads to the new primary.
    reconnectOnError: ({ message }) => message.startsWith('READONLY'),
    scripts: { countRequest: { lua: COUNT_SCRIPT, numberOfKeys: 1 } },
  });
}

/** Counts requests for all replicas. After a failure it is left alone until a probe has been counted. */
export class ValkeyCounter {
  readonly #client: Redis & { countRequest(key: string): Promise<[count: number, leftMs: number]> };
  readonly #stopping = new AbortController();
  #state: 'new' | 'up' | 'down' = 'new';
  #connectionFault: string | undefined;

  constructor(
    url: string,
    private readonly log: Log,
  ) {
    this.#client = connect(url) as never;
    this.#client.on('error', (error) => (this.#connectionFault = reasonOf(error)));
    this.#client.on('ready', () => (this.#connectionFault = undefined));
  }

  get isUp(): boolean {
    return this.#state === 'up';
  }

  /** Succeeds without Valkey too: the site must come up even so. */
  async start(): Promise<void> {
    await inTime(this.#client.connect(), CONNECT_MS).catch(() => {});
    await this.#probe();
    void this.#keepProbing();
  }

  stop(): void {
    this.#stopping.abort();
    this.#client.disconnect();
  }

  /** One round trip. Undefined when Valkey did not count it. */
  async count(key: string): Promise<{ count: number; leftMs: number } | undefined> {
    try {
      const [count, leftMs] = await inTime(this.#client.countRequest(KEY_PREFIX + key));
      return { count, leftMs };
    } catch (error) {
      if (this.#state !== 'down' && !this.#stopping.signal.aborted) {
        const reason = reasonOf(error) ?? this.#connectionFault ?? 'the connection was lost';
        this.log.warn({ reason }, 'cannot use Valkey: until it is back, each replica counts rate limits by itself');
      }
      this.#state = 'down';
      return undefined;
    }
  }

  async #keepProbing(): Promise<void> {
    const { signal } = this.#stopping;
    while (await sleep(PROBE_EVERY_MS, true, { signal }).catch(() => false)) await this.#probe();
  }

  /** A real count, since a server that is full or read-only still answers PING. */
  async #probe(): Promise<void> {
    if (!(await this.count('probe'))) return;
    if (this.#state === 'down') this.log.info('can use Valkey again: rate limits are shared');
    this.#state = 'up';
  }
}
