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

function scores(text: string): { total: number; worstStretch: number } {
  const mixedCase = /[a-z]/.test(text) && /[A-Z]/.test(text);
  let [total, stretch, worstStretch] = [0, 0, 0];
  for (let index = 1; index < text.length; index++) {
    const score = characterScore(text, index, mixedCase);
    total += score;
    stretch = Math.min(0, stretch + score);
    worstStretch = Math.min(worstStretch, stretch);
  }
  return { total, worstStretch };
}

function characterScore(text: string, index: number, mixedCase: boolean): number {
  const [previous, current] = [text.charAt(index - 1), text.charAt(index)];
  if (isDigit(current)) return isDigit(previous) ? -0.5 : -2.5;
  if (!isLetter(current)) return isLetter(previous) ? 1 : 0;
  if (!isLetter(previous)) return isDigit(previous) ? -1 : 0;
  if (isLower(previous) && !isLower(current)) return -2;
  const usual = USUAL_FOLLOWERS[previous.toLowerCase().charCodeAt(0) - 97]?.includes(current.toLowerCase());
  const pairScore = usual ? 1.3 : -3;
  if (!mixedCase) return pairScore;
  if (isLower(current)) return pairScore + 0.7;
  // A second capital is rare in camel case, but more after it are just an upper-case word.
  return isUpper(text.charAt(index - 2)) ? pairScore : pairScore - 2.5;
}

/** Whether a machine is likelier than a person to have chosen the text. */
export function looksGenerated(text: string, shortest: number): boolean {
  if (text.length < shortest || new Set(text).size < Math.min(8, shortest - 3)) return false;
  const kinds = [/[a-z]/, /[A-Z]/, /\d/].filter((kind) => kind.test(text)).length;
  return kinds >= 2 && wordScore(text) < Math.min(8, text.length / 3);
}

/** Base64 or base64url, as one character for each byte. */
export function decodeBase64(text: string): string {
  return Buffer.from(text, 'base64').toString('latin1');
}

export function isPrintable(text: string): boolean {
  return /^[ -~]+\n?$/.test(text);
}

function isDigit(character: string): boolean {
  return character >= '0' && character <= '9';
}

function isLower(character: string): boolean {
  return character >= 'a' && character <= 'z';
}

function isUpper(character: string): boolean {
  return character >= 'A' && character <= 'Z';
}

function isLetter(character: string): boolean {
  return isLower(character) || isUpper(character);
}
