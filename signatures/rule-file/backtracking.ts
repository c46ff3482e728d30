import { type AST, RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { seededRandom } from '../examples.ts';
import { CONTEXT_LENGTH, MAX_MATCH_LENGTH } from '../rule.ts';

/** For one attempt at one position: about a millisecond. */
const MOST_STEPS = 250_000;
const TEXTS_FOR_EACH_BYTE = 6;

type Node = AST.Pattern | AST.Element;
/** In how many ways the part matched so far can end at each offset. */
type Ways = Map<number, number>;

/**
 * Whether a RegExp engine could spend too long on the pattern. It writes texts that the pattern can read in many ways,
 * and counts the steps of trying them all. Counted and not timed, so a file gets the same answer on every machine.
 */
export function backtracksBadly({ source, flags }: RegExp): boolean {
  const pattern = new RegExpParser().parsePattern(source);
  return new StepCounter(pattern, flags).worstOf(pattern) > MOST_STEPS;
}

class StepCounter {
  readonly #bytes = new Map<AST.Node, Set<number>>();
  /** One byte of each kind that the pattern can tell apart. */
  readonly #kinds: number[];
  readonly #worst = new Map<AST.Node, number>();

  constructor(pattern: AST.Pattern, flags: string) {
    const everyByte = Array.from({ length: 256 }, (_, byte) => byte);
    const note = (node: AST.Node): void => {
      if (node.parent?.type !== 'Alternative' && node.parent?.type !== 'Quantifier') return;
      // A lone backslash, as before a `c`, is a character of its own.
      const matcher = new RegExp(node.raw === '\\' ? '\\\\' : node.raw, flags);
      this.#bytes.set(node, new Set(everyByte.filter((byte) => matcher.test(String.fromCharCode(byte)))));
    };
    visitRegExpAST(pattern, { onCharacterEnter: note, onCharacterSetEnter: note, onCharacterClassEnter: note });
    const classes = [...this.#bytes.values()];
    this.#kinds = [...new Map(everyByte.map((byte) => [classes.map((set) => set.has(byte)).join(), byte])).values()];
  }

  worstOf(node: AST.Pattern | AST.LookaroundAssertion): number {
    let worst = this.#worst.get(node);
    if (worst !== undefined) return worst;
    worst = 0;
    const random = seededRandom(1);
    for (const favourite of this.#kinds) {
      for (let round = 0; round < TEXTS_FOR_EACH_BYTE && worst <= MOST_STEPS; round++) {
        const text = this.#textFor(node.alternatives, favourite, round, random);
        worst = Math.max(worst, this.#stepsOn(node.alternatives, text));
      }
    }
    this.#worst.set(node, worst);
    return worst;
  }

  /** A text that matches, made of the favourite byte wherever that fits. Odd rounds keep inner repeats short. */
  #textFor(alternatives: AST.Alternative[], favourite: number, round: number, random: () => number): number[] {
    const text: number[] = [];
    const writeOneOf = (options: AST.Alternative[], depth: number): void => {
      for (const element of options[Math.floor(random() * options.length)]!.elements) write(element, depth);
    };
    const write = (node: Node, depth: number): void => {
      const bytes = this.#bytes.get(node);
      if (bytes) text.push(bytes.has(favourite) ? favourite : (bytes.values().next().value ?? 0));
      else if (node.type === 'Group' || node.type === 'CapturingGroup') writeOneOf(node.alternatives, depth);
      else if (node.type === 'Quantifier') {
        const count = depth > 0 && round % 2 === 1 ? node.min : mostRepeats(node);
        for (let done = 0; done < count && text.length < MAX_MATCH_LENGTH; done++) {
          const before = text.length;
          write(node.element, depth + 1);
          if (text.length === before && done > CONTEXT_LENGTH) break;
        }
      }
    };
    writeOneOf(alternatives, 0);
    return text;
  }

  /** As if the match failed at its very end, which is when an engine tries every way. */
  #stepsOn(alternatives: AST.Alternative[], text: number[]): number {
    let steps = 0;
    const afterOneOf = (options: AST.Alternative[], ways: Ways): Ways => {
      const ends: Ways = new Map();
      for (const { elements } of options) addTo(ends, elements.reduce(after, ways));
      return ends;
    };
    const after = (ways: Ways, node: Node): Ways => {
      if (steps > MOST_STEPS || !ways.size) return new Map();
      const isLookaround = node.type === 'Assertion' && (node.kind === 'lookahead' || node.kind === 'lookbehind');
      const cost = isLookaround ? this.worstOf(node) : 1;
      for (const count of ways.values()) steps += count * cost;

      const bytes = this.#bytes.get(node);
      if (bytes) return new Map([...ways].filter(([at]) => bytes.has(text[at]!)).map(([at, count]) => [at + 1, count]));
      if (node.type === 'Group' || node.type === 'CapturingGroup') return afterOneOf(node.alternatives, ways);
      if (node.type !== 'Quantifier') return ways;
      const ends: Ways = new Map();
      for (let done = 0, reached = ways; reached.size; reached = after(reached, node.element), done++) {
        if (done >= node.min) addTo(ends, reached);
        if (done === mostRepeats(node)) break;
      }
      return ends;
    };
    afterOneOf(alternatives, new Map([[0, 1]]));
    return steps;
  }
}

/** Only a pattern for the context may have an open repeat, and the context is short. */
function mostRepeats({ min, max }: AST.Quantifier): number {
  return max === Infinity ? min + 2 * CONTEXT_LENGTH : max;
}

function addTo(total: Ways, more: Ways): void {
  for (const [at, count] of more) total.set(at, (total.get(at) ?? 0) + count);
}
