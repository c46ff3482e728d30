import { sourceFile } from './sources.ts';

const NEWLINE = 10;

/** The offset at which the line `count` lines below the one at `offset` starts. */
function linesOn(content, offset, count) {
  let at = offset;
  for (let line = 0; line < count && at < content.length; line++)
    at = content.indexOf(NEWLINE, at) + 1 || content.length;
  return at;
}

function someLines(content, count, random) {
  const start = linesOn(content, random.between(0, content.length), 1);
  return { start, end: linesOn(content, start, count) };
}

/** One to three hunks, each putting 1 to 10 lines of another real file in the place of 0 to 8. */
export function edited(content, random) {
  let result = content;
  for (let hunks = random.between(1, 3); hunks > 0; hunks--) {
    const donor = sourceFile(random.between(0, 1_000_000));
    const added = someLines(donor, random.between(1, 10), random);
    const removed = someLines(result, random.between(0, 8), random);
    const hunk = donor.subarray(added.start, added.end);
    result = Buffer.concat([result.subarray(0, removed.start), hunk, result.subarray(removed.end)]);
  }
  return result.equals(content) ? edited(content, random) : result;
}
