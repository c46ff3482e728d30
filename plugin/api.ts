export interface ForgeAnswer {
  status: number;
  /** The parsed JSON; otherwise the text. */
  body: unknown;
}

const TIMEOUT_MS = 60_000;

/** The forge's native API, as the holder of one token. */
export class ForgeApi {
  constructor(
    private readonly rootUrl: string,
    private readonly token: string,
  ) {}

  /** Gives the answer whatever its status. `path` is what follows `/api/v1`. */
  async try(method: string, path: string, body?: unknown): Promise<ForgeAnswer> {
    const response = await fetch(`${this.rootUrl}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${this.token}`, 'content-type': 'application/json' },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  }

  /** Gives the body, and throws unless the forge answers with success. */
  async call(method: string, path: string, body?: unknown): Promise<unknown> {
    const answer = await this.try(method, path, body);
    if (answer.status < 300) return answer.body;
    throw new Error(`the forge answered ${answer.status} to ${method} ${path}: ${JSON.stringify(answer.body)}`);
  }
}
