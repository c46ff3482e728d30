import { setTimeout as sleep } from 'node:timers/promises';

/** Starts `work`, which must not reject, at each interval at which it is not running. Gives the function that ends this. */
export function every(ms: number, work: () => Promise<unknown> | void): () => Promise<void> {
  let running: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    running ??= Promise.resolve(work()).finally(() => (running = undefined));
  }, ms);
  return async () => {
    clearInterval(timer);
    await running;
  };
}

/** Stops waiting after that time, with undefined. The work goes on. */
export function atMost<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const waiting = new AbortController();
  return Promise.race([work, sleep(ms, undefined, { signal: waiting.signal })]).finally(() => waiting.abort());
}
