import { compilePack } from '../compiler.ts';
import type { Engine } from '../engines/engine.ts';
import { portableEngine } from '../engines/portable.ts';
import { expandExample } from '../examples.ts';
import type { CompiledRule, Pack } from '../pack.ts';
import { isPlaceholder } from '../placeholders.ts';
import { type Action, MAX_MATCH_LENGTH, type Rule, type Specificity } from '../rule.ts';
import { Scanner } from '../scanner.ts';
import { backtracksBadly } from './backtracking.ts';
import { parseRuleFile, type WrittenRule } from './format.ts';

const PACK_VERSION = 'operator';
const SEEDS = [1, 2, 3];
const RANDOM_RUN_LENGTH = /:(\d+)\}\}/g;

/** Of two rules that claim a value only one reports it, so a rule that does not block must yield to one that does. */
const SPECIFICITY_BY_ACTION: Record<Action | 'off', Specificity> = { block: 'format', warn: 'carrier', off: 'generic' };

export interface RuleFile {
  actions: Record<string, Action | 'off'>;
  pack: Pack;
}

export interface BuiltIn {
  rules: CompiledRule[];
  engines: Engine[];
  /** Rules whose action cannot be changed. */
  fixedIds: string[];
}

/** Compiles an operator's rules file, or lists all that is wrong with it. */
export function checkRuleFile(text: string, builtIn: BuiltIn): RuleFile | { faults: string[] } {
  const written = parseRuleFile(text);
  if ('faults' in written) return written;
  const builtInIds = builtIn.rules.map(({ id }) => id);
  const ownIds = (written.rules ?? []).map(({ id }) => id);
  const actions = new Map<string, Action | 'off'>();
  const faults: string[] = [];

  for (const [given, action] of Object.entries(written.actions ?? {})) {
    const id = given.trim().toLowerCase();
    if (actions.has(id)) faults.push(`actions: ${id} is given twice`);
    else if (builtIn.fixedIds.includes(id)) faults.push(`actions: ${id} always blocks: forgeward doctor relies on it`);
    else if (!builtInIds.includes(id) && !ownIds.includes(id)) {
      faults.push(`actions: there is no rule ${given}: see forgeward rules list`);
    }
    actions.set(id, action);
  }

  const pack: Pack = { version: PACK_VERSION, rules: [] };
  for (const [index, entry] of (written.rules ?? []).entries()) {
    const { id } = entry;
    try {
      if (builtInIds.includes(id)) throw new Error('a built-in rule has this id: choose another');
      if (ownIds.indexOf(id) < index) throw new Error('another rule in this file has this id');
      const action = actions.get(id) ?? entry.action;
      const rule = toRule(entry, SPECIFICITY_BY_ACTION[action]);
      const alone = compilePack(PACK_VERSION, [rule]);
      checkBacktracking(rule);
      checkExamples(rule, portableEngine(alone), action === 'off' ? [] : builtIn.engines);
      pack.rules.push(...alone.rules);
    } catch (error) {
      const message = (error as Error).message.replace('Maximum call stack size exceeded', 'it is nested too deeply');
      faults.push(`rule ${id}: ${message.replace(`rule ${id}: `, 'pattern: ')}`);
    }
  }
  return faults.length ? { faults } : { actions: Object.fromEntries(actions), pack };
}

function toRule(entry: WrittenRule, specificity: Specificity): Rule {
  const { id, name, action, pattern, near, not_near, ignore_case, examples } = entry;
  return {
    id,
    name: name ?? id,
    action,
    specificity,
    pattern: toRegExp('pattern', pattern, ignore_case),
    near: near ? toRegExp('near', near, ignore_case) : undefined,
    notNear: not_near ? toRegExp('not_near', not_near, ignore_case) : undefined,
    examples: { matches: examples.matches, ignores: examples.ignores ?? [] },
  };
}

/** Takes two spellings that are usual in other scanners, and refuses those that JavaScript would read otherwise. */
function toRegExp(field: string, written: string, ignoreCase: boolean): RegExp {
  const source = written
    .replace(/\n+$/, '')
    .replace(/^\(\?i\)/, '')
    .replace(/(?<!\\)\(\?P</g, '(?<');
  const refuse = (cause: string): Error => new Error(`${field}: ${cause}`);
  if (source.includes('\b')) throw refuse('\\b in double quotes is a backspace: use single quotes, or write \\\\b');
  if (/[^\0-\x7f]/.test(source)) throw refuse('write characters outside ASCII as UTF-8 bytes, such as \\xc3\\xa9');
  const foreign = /\[:[a-z]+:\]|\\[AzZhQEpPK]/.exec(source.replaceAll('\\\\', ''));
  if (foreign) throw refuse(`${foreign[0]} is not supported: the syntax is JavaScript's`);
  try {
    return new RegExp(source, ignoreCase || written.startsWith('(?i)') ? 'i' : '');
  } catch (error) {
    throw refuse(`not a regular expression: ${(error as Error).message.split(': ').at(-1)}`);
  }
}

function checkBacktracking({ pattern, near, notNear }: Rule): void {
  for (const [field, expression] of Object.entries({ pattern, near, not_near: notNear })) {
    if (!expression || !backtracksBadly(expression)) continue;
    throw new Error(
      `${field}: catastrophic backtracking: repeats or alternatives can match the same text in too many ways`,
    );
  }
}

function checkExamples(rule: Rule, engine: Engine, others: Engine[]): void {
  const idsIn = (sample: string, engines: Engine[]): string[] =>
    // Between other lines, as in a file, where ^ and $ do not match.
    new Scanner(engines).scan(Buffer.from(`#\n${sample}\n#\n`)).matches.map((match) => match.rule.id);

  for (const [index, template] of rule.examples.matches.entries()) {
    const example = `example ${index + 1} of matches`;
    for (const sample of samplesOf(template)) {
      if (!idsIn(sample, [engine]).length) throw new Error(`${example} is not found: ${whyMissed(rule, sample)}`);
      const ids = idsIn(sample, [...others, engine]);
      if (!ids.includes(rule.id)) throw new Error(`${example} is reported by the built-in rule ${ids[0]} instead`);
    }
  }
  for (const [index, template] of rule.examples.ignores.entries()) {
    if (samplesOf(template).some((sample) => idsIn(sample, [engine]).length)) {
      throw new Error(`example ${index + 1} of ignores is found`);
    }
  }
}

function samplesOf(template: string): string[] {
  if ([...template.matchAll(RANDOM_RUN_LENGTH)].some(([, length]) => Number(length) > MAX_MATCH_LENGTH)) {
    throw new Error(`an example asks for more than ${MAX_MATCH_LENGTH} random characters, the longest match`);
  }
  return SEEDS.map((seed) => expandExample(template, seed));
}

function whyMissed({ pattern, near, notNear }: Rule, sample: string): string {
  const text = Buffer.from(sample).toString('latin1');
  const match = pattern.exec(`#\n${text}\n#\n`);
  if (!match && pattern.test(text))
    return '^ and $ do not match at the ends of a line: use \\b, (?<=\\n) or (?=\\r?\\n)';
  if (!match) return 'the pattern does not match it';
  if (near?.test(text) === false) return 'near does not match it';
  if (notNear?.test(text)) return 'not_near matches it';
  return isPlaceholder(match.groups?.value ?? match[0])
    ? 'its value looks like a placeholder, which no rule reports: write the random part as {{alnum:32}} or the like'
    : 'its value is empty, or its context does not fit';
}
