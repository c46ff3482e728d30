import { expandExample } from '../../signatures/examples.ts';

export const TOKEN_RULE = 'github-personal-access-token';

let nextSeed = 1000;

/** A new credential that blocks. */
export function sampleToken() {
  return expandExample('ghp_{{alnum:36}}', nextSeed++);
}

/** Whether `text` shows eight or more characters of a value, past its prefix. */
export function showsPartOf(text, value) {
  return Array.from({ length: value.length - 11 }, (_, at) => value.slice(at + 4, at + 12)).some((part) =>
    text.includes(part),
  );
}

export function filler(lines) {
  return Array.from({ length: lines }, (_, line) => `setting number ${line} is ${(line * 7919) % 10_007}\n`).join('');
}
