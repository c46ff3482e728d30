/** For each letter from a to z, the letters that follow it in 95% of English words and identifiers. */
const USUAL_FOLLOWERS = (
  'bcdgiklmnprstuvwy aeilorsuy acehiklortu adeilorsu abcdefgilmnpqrstvwxy aefilortu aehilnorsu aeiort ' +
  'abcdefglmnoprstvz eos eis adeilostuy abeimopsuy acdefgiklnostuvy abcdfgiklmnoprstuvw aehiloprstu u ' +
  'acdefgiklmnorstuvy acehiopstuwy acehilorstuy abcefilmnprst aeio aehinor pt nops e'
).split(' ');

/** Random text scores this many bits about once in a million tries when short, and far less often when long. */
const WORDS_THRESHOLD_BITS = 16;

/** A stretch this unlike words is a random body, however wordy the prefix before it. */
const RANDOM_STRETCH_BITS = -18;

const LONGEST_JUDGED = 128;

/** Whether text is made of words, as `validate_user_input` and `getAccessTokenFromCache` are. */
export function readsAsWords(text: string): boolean {
  const { total, worstStretch } = scores(text.slice(0, LONGEST_JUDGED));
  return total >= WORDS_THRESHOLD_BITS && worstStretch > RANDOM_STRETCH_BITS;
}

/** Roughly log2 of how much likelier the text is as words than as random characters. */
export function wordScore(text: string): number {
  return scores(text).total;
}

const [OTHER, DIGIT, LOWER, UPPER] = [0, 1, 2, 4];

function kindOf(code: number): number {
  if (code >= 97) return code <= 122 ? LOWER : OTHER;
  if (code >= 65) return code <= 90 ? UPPER : OTHER;
  return code >= 48 && code <= 57 ? DIGIT : OTHER;
}

/** The kinds of character in the text, a bit for each. */
function kindsIn(text: string): number {
  let kinds = 0;
  for (let index = 0; index < text.length && kinds !== (DIGIT | LOWER | UPPER); index++) {
    kinds |= kindOf(text.charCodeAt(index));
  }
  return kinds;
}

/** A letter's place in the alphabet, from 1, in either case. */
const placeOf = (code: number): number => code & 31;

/** For each letter's place, a bit at the place of each usual follower. */
const FOLLOWER_BITS = ['', ...USUAL_FOLLOWERS].map((followers) => {
  let bits = 0;
  for (let index = 0; index < followers.length; index++) bits |= 1 << placeOf(followers.charCodeAt(index));
  return bits;
});

function scores(text: string): { total: number; worstStretch: number } {
  const mixedCase = (kindsIn(text) | DIGIT) === (DIGIT | LOWER | UPPER);
  let total = 0;
  let stretch = 0;
  let worstStretch = 0;
  let earlier = 0;
  let previous = text.charCodeAt(0);
  for (let index = 1; index < text.length; index++) {
    const current = text.charCodeAt(index);
    const score = characterScore(earlier, previous, current, mixedCase);
    total += score;
    stretch = Math.min(0, stretch + score);
    worstStretch = Math.min(worstStretch, stretch);
    earlier = previous;
    previous = current;
  }
  return { total, worstStretch };
}

function characterScore(earlier: number, previous: number, current: number, mixedCase: boolean): number {
  const previousKind = kindOf(previous);
  const kind = kindOf(current);
  if (kind === DIGIT) return previousKind === DIGIT ? -0.5 : -2.5;
  if (kind === OTHER) return previousKind === OTHER || previousKind === DIGIT ? 0 : 1;
  if (previousKind === OTHER) return 0;
  if (previousKind === DIGIT) return -1;
  if (previousKind === LOWER && kind === UPPER) return -2;
  const pairScore = FOLLOWER_BITS[placeOf(previous)]! & (1 << placeOf(current)) ? 1.3 : -3;
  if (!mixedCase) return pairScore;
  if (kind === LOWER) return pairScore + 0.7;
  // A second capital is rare in camel case, but more after it are just an upper-case word.
  return kindOf(earlier) === UPPER ? pairScore : pairScore - 2.5;
}

/** Whether a machine is likelier than a person to have chosen the text. */
export function looksGenerated(text: string, shortest: number): boolean {
  if (text.length < shortest) return false;
  const kinds = kindsIn(text);
  const hasTwoKinds = (kinds & (kinds - 1)) !== 0;
  return hasTwoKinds && wordScore(text) < Math.min(8, text.length / 3) && hasDistinct(text, Math.min(8, shortest - 3));
}

function hasDistinct(text: string, needed: number): boolean {
  let count = 0;
  for (let index = 0; index < text.length && count < needed; index++) {
    if (text.indexOf(text.charAt(index)) === index) count++;
  }
  return count >= needed;
}

/** Base64 or base64url, as one character for each byte. */
export function decodeBase64(text: string): string {
  return Buffer.from(text, 'base64').toString('latin1');
}

export function isPrintable(text: string): boolean {
  return /^[ -~]+\n?$/.test(text);
}
