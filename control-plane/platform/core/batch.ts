import { setImmediate as endOfTurn } from 'node:timers/promises';

/**
 * Gathers the keys that are asked for in one turn of the event loop into one call of `askAll`. That call begins after
 * each of them was asked, so no answer is stale.
 */
export function batch<Key, Answer>(
  askAll: (keys: Key[]) => Promise<Map<Key, Answer>>,
): (key: Key) => Promise<Answer | undefined> {
  let open: { keys: Set<Key>; answers: Promise<Map<Key, Answer>> } | undefined;
  async function askAtEndOfTurn(keys: Set<Key>): Promise<Map<Key, Answer>> {
    await endOfTurn();
    open = undefined;
    return askAll([...keys]);
  }
  return async (key) => {
    if (!open) {
      const keys = new Set<Key>();
      open = { keys, answers: askAtEndOfTurn(keys) };
    }
    open.keys.add(key);
    return (await open.answers).get(key);
  };
}
