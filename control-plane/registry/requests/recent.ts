import { LRUCache } from 'lru-cache';

const MOST_KEPT = 10_000;

/** Answers that stay good for a short while. Callers share a question that is under way, and a failure is not kept. */
export class Recent<Answer> {
  readonly #entries: LRUCache<string, Promise<Answer>>;

  constructor(
    lifeMs: number,
    private readonly isWorthKeeping: (answer: Answer) => boolean,
  ) {
    this.#entries = new LRUCache({ max: MOST_KEPT, ttl: lifeMs });
  }

  get(key: string, ask: () => Promise<Answer>): Promise<Answer> {
    const known = this.#entries.get(key);
    if (known) return known;
    const asked = ask();
    this.#entries.set(key, asked);
    const drop = (): boolean => this.#entries.peek(key) === asked && this.#entries.delete(key);
    asked.then((answer) => this.isWorthKeeping(answer) || drop(), drop);
    return asked;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
