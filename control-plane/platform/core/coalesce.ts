/**
 * Lets callers with the same key share one run of `ask`. A caller never gets a run that began before it called, so
 * unlike a cache this is never stale, and under load it is nearly as cheap.
 */
export function coalesce<Key, Answer>(ask: (key: Key) => Promise<Answer>): (key: Key) => Promise<Answer> {
  const runs = new Map<Key, { running: Promise<Answer>; next?: Promise<Answer> }>();

  function start(key: Key): Promise<Answer> {
    const run: { running: Promise<Answer>; next?: Promise<Answer> } = { running: ask(key) };
    runs.set(key, run);
    const forget = (): void => {
      if (!run.next) runs.delete(key);
    };
    run.running.then(forget, forget);
    return run.running;
  }

  return (key) => {
    const run = runs.get(key);
    if (!run) return start(key);
    const again = (): Promise<Answer> => start(key);
    run.next ??= run.running.then(again, again);
    return run.next;
  };
}

/** Like `coalesce`, but a caller shares the run that is under way, and so may get an answer one run's length old. */
export function joinRunning<Key, Answer>(ask: (key: Key) => Promise<Answer>): (key: Key) => Promise<Answer> {
  const runs = new Map<Key, Promise<Answer>>();
  return (key) => {
    const running = runs.get(key) ?? ask(key).finally(() => runs.delete(key));
    runs.set(key, running);
    return running;
  };
}
