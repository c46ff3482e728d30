const MOST_KEPT = 10_000;

/** Answers that stay good for a short while. Callers share a question that is under way, and a failure is not kept. */
export class Recent<Answer> {
  readonly #entries = new Map<string, { answer: Promise<Answer>; until: number }>();

  constructor(
    private readonly lifeMs: number,
    private readonly isWorthKeeping: (answer: Answer) => boolean,
  ) {}

  get(key: string, ask: () => Promise<Answer>): Promise<Answer> {
    const now = performance.now();
    const known = this.#entries.get(key);
    if (known && now < known.until) return known.answer;

    const entry = { answer: ask(), until: now + this.lifeMs };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > MOST_KEPT) this.#entries.delete(this.#entries.keys().next().value!);
    const drop = (): boolean => this.#entries.get(key) === entry && this.#entries.delete(key);
    entry.answer.then((answer) => this.isWorthKeeping(answer) || drop(), drop);
    return entry.answer;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
