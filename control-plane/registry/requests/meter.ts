import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import type { RegistryRequest } from '../../../plugin/registry/request.ts';
import type { Answer } from '../../platform/http/interceptor.ts';

/** Measures the body that matters: an upload's own, and otherwise the answer's, as far as it got. */
export class Meter {
  #count: number | null = null;
  readonly #isUpload: boolean;

  constructor(
    private readonly request: IncomingMessage,
    { action }: RegistryRequest,
  ) {
    this.#isUpload = action === 'upload';
    if (this.#isUpload) this.#follow(request);
  }

  watch({ body }: Answer): void {
    if (this.#isUpload) return;
    if (typeof body !== 'string') this.#follow(body);
    else this.#count = this.request.method === 'HEAD' ? 0 : Buffer.byteLength(body);
  }

  /** Unknown for a download that is redirected to object storage. */
  bytes(status: number): number | null {
    return !this.#isUpload && status >= 300 && status < 400 && status !== 304 ? null : this.#count;
  }

  #follow(body: Readable): void {
    this.#count = 0;
    // Unlike `on`, this does not set the stream flowing before its reader has come.
    body.prependListener('data', (chunk: Buffer) => (this.#count! += chunk.length));
  }
}
