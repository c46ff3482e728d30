const SHORTEST_RUN = 3;
const SHORTEST_ECHO = 6;
/** Repeats further apart are structure, as in a key that holds its public half. */
const LONGEST_PERIOD = 40;
const ZERO = 48;
const PREDICTABLE_SHARE = 0.6;

// Shared between calls: making them would cost more than judging a short value.
let codes = new Uint8Array(0);
let marks = new Uint8Array(0);

/** Typed values repeat themselves or count: `00000000`, `1234567890abcdef`, `AbCdEfGh`, `abc123abc123`, `a1b2c3d4`. */
export function isMostlyPredictable(value: string): boolean {
  const length = loadLettersAndDigits(value);
  const needed = Math.min(length, Math.max(10, length * PREDICTABLE_SHARE));
  const longestPeriod = Math.min(LONGEST_PERIOD, length - SHORTEST_ECHO);
  let count = 0;
  for (let step = -1; step <= 1; step++) count += markPattern(length, 1, step) + markPattern(length, 2, step);
  for (let stride = 3; stride <= longestPeriod && count < needed; stride++) count += markPattern(length, stride, 0);
  return count > 0 && count >= needed;
}

/** Puts them in `codes`, unmarked and in lower case, and counts them. */
function loadLettersAndDigits(value: string): number {
  if (value.length > codes.length)
    [codes, marks] = [new Uint8Array(2 * value.length), new Uint8Array(2 * value.length)];
  let length = 0;
  for (let at = 0; at < value.length; at++) {
    const code = value.charCodeAt(at);
    const lower = code | 32;
    if ((code >= ZERO && code <= ZERO + 9) || (lower >= 97 && lower <= 122)) {
      marks[length] = 0;
      codes[length++] = lower;
    }
  }
  return length;
}

/** Marks the stretches in which each character is `step` more than the one `stride` before it, and counts new marks. */
function markPattern(length: number, stride: number, step: number): number {
  const shortest = stride === 1 ? SHORTEST_RUN : SHORTEST_ECHO;
  let count = 0;
  // A stretch that is long enough cannot lie between two probes.
  for (let probe = stride + shortest - 1; probe < length; probe += shortest) {
    if (!follows(probe, stride, step)) continue;
    let start = probe;
    while (start > stride && follows(start - 1, stride, step)) start--;
    while (probe < length && follows(probe, stride, step)) probe++;
    if (probe - start < shortest) continue;
    for (let at = start; at < probe; at++) {
      count += 2 - marks[at]! - marks[at - stride]!;
      marks[at] = marks[at - stride] = 1;
    }
  }
  return count;
}

function follows(at: number, stride: number, step: number): boolean {
  const difference = codes[at]! - codes[at - stride]!;
  return difference === step || (step === 1 && difference === -9 && codes[at] === ZERO);
}
