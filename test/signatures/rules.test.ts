import test from 'ava';
import { CHECKS } from '../../signatures/checks/index.ts';
import { expandExample } from '../../signatures/examples.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { PACK_VERSION, RULES } from '../../signatures/rules/index.ts';

const scanner = builtInScanner();
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

function rulesFoundIn(template, seed = 1) {
  return scanner.scan(Buffer.from(expandExample(template, seed))).matches.map(({ rule }) => rule.id);
}

test('the pack has a version and over 300 rules, each with its own id, name and examples', (t) => {
  t.regex(PACK_VERSION, /^\d{4}\.\d{1,2}\.\d+$/);
  t.true(RULES.length > 300);
  t.is(new Set(RULES.map(({ id }) => id)).size, RULES.length);
  t.is(new Set(RULES.map(({ name }) => name)).size, RULES.length);
  for (const { id, examples } of RULES) {
    t.regex(id, /^[a-z0-9]+(?:-[a-z0-9]+)+$/);
    t.true(examples.matches.length > 0 && examples.ignores.length > 0, id);
  }
});

test('every check is used by a rule', (t) => {
  t.deepEqual(
    Object.keys(CHECKS).filter((name) => !RULES.some(({ check }) => check === name)),
    [],
  );
});

test('every rule finds each of its examples once', (t) => {
  const missed = RULES.flatMap(({ id, examples }) =>
    examples.matches
      .filter((template) =>
        SEEDS.some((seed) => rulesFoundIn(template, seed).filter((found) => found === id).length !== 1),
      )
      .map((template) => `${id}: ${template}`),
  );
  t.deepEqual(missed, []);
});

test('no rule finds what it says it ignores', (t) => {
  const found = RULES.flatMap(({ id, examples }) =>
    examples.ignores
      .filter((template) => SEEDS.some((seed) => rulesFoundIn(template, seed).includes(id)))
      .map((template) => `${id}: ${template}`),
  );
  t.deepEqual(found, []);
});
