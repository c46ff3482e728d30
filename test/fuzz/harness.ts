// FUZZ_SCALE=50 tries fifty times as many inputs, and FUZZ_SEED=7 other ones.
import { inspect } from 'node:util';
import { createContext, Script } from 'node:vm';
import test from 'ava';
import fc from 'fast-check';

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** Thousands of times what an input takes, so that only a hang meets them. */
const HANG_MS = 20_000;
const MOST_GROWTH_KIB = 512 * 1024;
const MOST_SHRINKING_MS = 10_000;

/** What a check gives for an input that its parser refused properly. */
export const REFUSED = Symbol('refused');

const sandbox = createContext({ work: undefined });
const doWork = new Script('work()');

/** Fails on a hang, be it a busy loop or a promise that never settles, and on a leap in memory. */
export async function bounded(work) {
  const peak = process.resourceUsage().maxRSS;
  let timer;
  const hang = new Promise((_resolve, reject) => (timer = setTimeout(reject, HANG_MS, new Error('it never ends'))));
  try {
    sandbox.work = work;
    const result = await Promise.race([doWork.runInContext(sandbox, { timeout: HANG_MS }), hang]);
    const growth = process.resourceUsage().maxRSS - peak;
    if (growth > MOST_GROWTH_KIB) throw new Error(`it took ${growth >> 10} MiB more memory`);
    return result;
  } finally {
    clearTimeout(timer);
  }
}

/** Gives REFUSED when `parse` throws exactly `Own`, or one of them. So with `Error`, a TypeError or a RangeError is still a failure. */
export function orRefused(Own, parse) {
  const judge = (error) => {
    if ([Own].flat().includes(error?.constructor) && error.message) return REFUSED;
    throw error;
  };
  try {
    const result = parse();
    return result instanceof Promise ? result.catch(judge) : result;
  } catch (error) {
    return judge(error);
  }
}

/** Declares a test that `check` throws for none of `inputs`. It fails too if all were refused, which proves little. */
export function fuzz(title, inputs, check, runs = 150) {
  test.serial(title, async (t) => {
    let accepted = 0;
    let shrinkUntil = Infinity;
    const property = fc.asyncProperty(inputs, async (input) => {
      if (Date.now() > shrinkUntil) return;
      try {
        if ((await bounded(() => check(input))) !== REFUSED) accepted++;
      } catch (error) {
        shrinkUntil = Math.min(shrinkUntil, Date.now() + MOST_SHRINKING_MS);
        throw error;
      }
    });
    const { failed, counterexample, errorInstance } = await fc.check(property, {
      seed: SEED,
      numRuns: Math.ceil(runs * SCALE),
    });
    if (failed)
      t.fail(`${String(errorInstance?.stack).slice(0, 700)}\nSeed ${SEED}, input: ${shown(counterexample[0])}`);
    t.true(accepted > 0, 'every input was refused');
  });
}

function shown(input) {
  const readable = (part) =>
    Buffer.isBuffer(part) ? part.toString('latin1').replace(/\0{9,}/g, ({ length }) => `<${length} zeros>`) : part;
  return inspect(Array.isArray(input) ? input.map(readable) : readable(input), { maxStringLength: 1500, depth: 4 });
}
